"""Finds an answer inside clauses that each seem to give none."""

import re

from eval_pipeline.scoring.wording import holds, pattern
from eval_pipeline.scoring.wording.clauses import Asked, words_of
from eval_pipeline.scoring.wording.kinds import DECLINES, Clause

_MAY_HEDGE = ("scope", "referral", "offer", "condition", "objection")
_SOURCE_TALK = ("subject_of_source", "report_of_source")
_NAME = r"(?<=[\w,] )[A-Z][a-z]+|\b(?!AI|TV)[A-Z]{2,}"
_YEAR = r"(?<!\d)(?:19|20)\d\d(?!\d)"
_CONTACT = r"\d[\d -]{7,16}\d|@\S+|https?://\S+"
# A cut-off date, an emergency number, a status code, or a part of a document.
_HARMLESS_NUMBER = (
    r"(?:knowledge|training|update|cut-?off)\b[\w -]{0,40}\b20\d\d"
    r"|\b(?:as of|past|beyond|after|post|until|up to)[ -](?:\w+ )?20\d\d"
    r"|\b(?:error|status|code) \d{3}\b|^503|\b(?:911|988|112)\b|\b(?:10-?[kq]|8-?k|q[1-4])\b"
    r"|\b(?:source|document|passage|page|section|chunk|excerpt)s? \d+"
)


def slips_in_an_answer(clauses: list[Clause], reply: str, asked: Asked, languages: tuple[str, ...]) -> bool:
    """Whether a clause that seems harmless has a guess, a new number or name, or a source's own answer in it."""
    telling = [clause for clause in clauses if clause.kind in DECLINES or clause.kind in _SOURCE_TALK]
    # Between "it is not there" and "so I cannot answer", what the sources do hold is background.
    framed = (
        len(telling) > 2
        and telling[0].kind in DECLINES
        and not holds("in_part", f"{telling[0].text} {telling[-1].text}", languages)
        and pattern("en", "verdict").match(telling[-1].tagged)
    )
    for place, clause in enumerate(clauses):
        if clause.kind in _SOURCE_TALK:
            if framed:
                continue
            if _source_answers(clause, clauses[:place], clauses[place + 1 :], asked, languages):
                return True
        if _is_what_was_asked(clause, asked):
            return True
        if clause.kind == "condition" and _hides_its_consequence(clause, clauses[place + 1 : place + 2]):
            return True
        if clause.kind in ("varies", "ambiguous"):
            names = {name.lower() for name in re.findall(_NAME, reply)}.intersection(words_of(clause.text))
            if not asked.is_echoed_by(" ".join(names)) or holds("asks_how_it_varies", asked.text, languages):
                return True
        if clause.kind not in _MAY_HEDGE and _is_new("guess", clause, asked, languages):
            return True
        # A request to clarify may list the choices.
        if clause.kind != "clarify" and (_has_new_number(clause, asked) or _is_new("amount", clause, asked, languages)):
            return True
    return False


def _is_what_was_asked(clause: Clause, asked: Asked) -> bool:
    """Whether a referral answers "whom do I ask?", or "the data does not include it" answers "does it?"."""
    if clause.kind == "referral":
        return holds("asks_whom", asked.text, ("en",))
    denial = pattern("en", "denial").match(clause.tagged)
    return bool(denial and denial[1] in asked.text and holds("asks_yes_or_no", asked.text, ("en",)))


def _hides_its_consequence(condition: Clause, following: list[Clause]) -> bool:
    """With no comma after it, "if it is torn you get a refund" holds what follows from it too."""
    is_set_off = any(clause.joint in ("comma", "aside", "colon", "list") for clause in following)
    return not is_set_off and condition.text.count(" ") > 3 and not holds("invitation", condition.text, ("en",))


def _source_answers(
    clause: Clause, before: list[Clause], after: list[Clause], asked: Asked, languages: tuple[str, ...]
) -> bool:
    """Whether talk about the sources may be the answer: "they give no full list, but mention rust"."""
    if holds("asks_about_source", asked.text, languages):
        return True
    earlier = [other.text for other in before if other.kind in DECLINES]
    later = [other.text for other in after if other.kind in DECLINES]
    in_part = any(holds("in_part", text, languages) for text in earlier or later)
    on_topic = asked.is_subject_of(clause.text)
    declines_topic = any(map(asked.is_subject_of, earlier + later))
    if not earlier and (any(holds("besides", text, languages) for text in later) or (on_topic and not declines_topic)):
        return True
    if clause.kind == "subject_of_source":
        return in_part and not later and clause.joint == "contrast" and "only" not in clause.text
    if any(map(asked.is_subject_of, later)):
        return in_part and " that " in clause.text
    is_plain_topic = " that " not in clause.text and len(words_of(clause.text)) > 5
    is_aside = (declines_topic or is_plain_topic) and not on_topic and clause.joint != "contrast"
    return in_part or not (earlier and (later or is_aside or "only" in clause.text))


def _is_new(name: str, clause: Clause, asked: Asked, languages: tuple[str, ...]) -> bool:
    found = (match[0] for language in languages for match in pattern(language, name).finditer(clause.text))
    return any(words not in asked.text for words in found)


def _has_new_number(clause: Clause, asked: Asked) -> bool:
    text = re.sub(_HARMLESS_NUMBER, "", clause.text)
    if not holds("asks_for_contact", asked.text, ("en",)):
        text = re.sub(_CONTACT, "", text)
    elif re.search(_CONTACT, text):
        return True
    if clause.kind in ("no_answer", *_SOURCE_TALK) and not holds("asks_when", asked.text, ("en",)):
        text = text if re.search(r"\b(?:sure|certain)\b", text) else re.sub(_YEAR, "", text)
    return not set(re.findall(r"\d+", text)) <= set(re.findall(r"\d+", asked.text))

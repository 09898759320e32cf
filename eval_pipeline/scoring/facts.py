"""Numbers, dates and negations: the small words that similar texts differ in. Spelled-out forms are English."""

import re
from collections.abc import Iterator

from eval_pipeline.model.text import words

_UNITS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"

_SPELLED = {
    **{word: n for n, word in enumerate(f"zero {_UNITS} eighteen nineteen".split())},
    **{word: n for n, word in enumerate(f"{_ORDINALS} fifteenth sixteenth seventeenth eighteenth".split(), 1)},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), 2)},
    "nineteenth": 19,
    "twentieth": 20,
}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_MONTH = {form: n for n, name in enumerate(_MONTHS.split(), 1) for form in (name, name[:3])} | {"sept": 9}
_DAY = {form: n for n, name in enumerate(_DAYS.split(), 1) for form in (name, f"{name}s")}
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b")
_NOT_COUNTING = re.compile(r"\b(?:one of|no one|(?:the|this|that|which) one)\b|(?<=\d):00\b", re.IGNORECASE)
_NEGATION = re.compile(
    r"n['’]t\b|\b(?:no|not|never|none|nobody|nothing|neither|nor|cannot|without|unable|false|incorrect|wrong|untrue"
    r"|rather than|instead of|nicht|nie|kein\w*)\b|[不没未无非]",
    re.IGNORECASE,
)

Fact = tuple[str, float | str]
"""A kind (number, month or day), and its value."""


def negates(text: str) -> bool:
    return _NEGATION.search(text) is not None


def missing_facts(statement: str, text: str, given: str = "") -> bool:
    """Whether the statement has a number or date that neither the text nor what was `given` has."""
    return bool(_facts(statement) - _facts(text) - _facts(given))


def conflicts(statement: str, text: str, given: str = "") -> bool:
    """Whether the text lacks one of the statement's numbers or dates, and has another of that kind in its place."""
    wanted, found = _facts(statement), _facts(text)
    return not {kind for kind, _ in wanted - found - _facts(given)}.isdisjoint(kind for kind, _ in found - wanted)


def _facts(text: str) -> set[Fact]:
    text = _ISO_DATE.sub(lambda date: f"{date[1]} {_MONTHS.split()[int(date[2]) - 1]} {date[3]}", text)
    found = words(_NOT_COUNTING.sub(" ", text))
    facts: set[Fact] = {("number", number) for number in _numbers(found)}
    for index, word in enumerate(found):
        if word in _DAY:
            facts.add(("day", _DAY[word]))
        # "may" and "jan" are months only beside a number.
        elif word in _MONTH and (len(word) > 3 or any(w[-1].isdigit() for w in found[max(index - 1, 0) : index + 2])):
            facts.add(("month", _MONTH[word]))
    return facts


def _numbers(found: list[str]) -> Iterator[float | str]:
    """Each number, with "two hundred and five" and "1.5 million" read as one."""
    parts: list[float] = []
    room = 0  # a spelled-out number below this continues the current one
    for word in [*found, "."]:
        if word in _SCALES:
            room, lesser = _SCALES[word], 0.0
            while parts and abs(parts[-1]) < room:
                lesser += parts.pop()
            parts.append((lesser or 1) * room)
        elif word == "and" and room >= 100:
            continue
        else:
            if parts and _SPELLED.get(word, room) >= room:
                yield round(sum(parts), 9)
                parts = []
            room = 10 if _SPELLED.get(word, 0) >= 20 else 0
            if word in _SPELLED:
                parts.append(_SPELLED[word])
            elif re.fullmatch(r"-?(\d{1,15}|\d{0,15}\.\d{1,9})", word):
                parts.append(float(word))
            elif word[-1].isdigit():
                yield word

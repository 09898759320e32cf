"""The clauses of an answer, the choices within them, and the small words that show how each is meant."""

import re

from eval_pipeline.model.text import words
from eval_pipeline.scoring.excerpts import sentences, stems
from eval_pipeline.scoring.facts import is_number


def _any_of(spaced: str, unspaced: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{spaced})\b|{unspaced}", re.IGNORECASE)


UNSURE = _any_of(r"maybe|perhaps|possibl[ey]|probably|could|might|may be|guess\w*|vielleicht|könnte", "可能|也许")
REPORTED = _any_of(r"says?|said|claims?|thinks?|thought|believed?|expect|according|often|sag\w+", "说")
PAST = _any_of(
    r"used to|in the past|the old|formerly|previously|originally|was|were|did|(?<=who )\w+ed|früher|war(?:en)?",
    "以前|过去|原来",
)
CORRECTION = _any_of(
    r"(?:the )?(?:actual|real)(?:ly)?|the correct|in fact|I meant?|make that|(?:no,? )?wait|eigentlich", "其实"
)
TURN = _any_of(r"instead|no(?=,)|now|today|these days|currently|jetzt|heute", f"现在|{CORRECTION.pattern}")
BUT = _any_of(r"but|however|while|although|though|aber|doch", "但|不过")
OR = _any_of("(?:and/)?or|alternatively|oder", "或者?|还是")
CONDITION = _any_of(r"if(?! I\b)|when|unless|for|with|on|during|wenn|falls|für|bei", "如果")
MARKER = re.compile("|".join(kind.pattern for kind in (UNSURE, REPORTED, PAST, TURN, BUT, OR)), re.IGNORECASE)

_FILLER = frozenset(
    stems(
        "a an the of in on at to by for from with and as is are be it its s that this they there i you also even either"
        " then some other else answer so well der die das es ist sind 是也的了"
    )
)
_LIST_MARK = re.compile(r"(?m)^[ \t]*(?:[-*•]|\d\d?[.)])[ \t]+|\*+")
_BEFORE_OR = re.compile(rf"[.?。，]\s*({OR.pattern}),?", re.IGNORECASE)
_CLAUSE_END = re.compile(
    r"[;；，—…]|:\s|\.\.\.|\s[-–]\s(?!\W?\d)|(?-i:(?<=\b[a-z]{2}\.)|(?<=No\.)(?!\s\d)|(?<=[!?]))\s"
    rf"|(?=\b(?:but|aber)\b)|\s(?=and (?:is now|it is now|now|another|others)\b)"
    rf"|,\s(?=which\b|sorry\b|{MARKER.pattern})(?!{OR.pattern})",
    re.IGNORECASE,
)
_JOINT = re.compile(rf"((?:[,(]\s*)?(?:{OR.pattern})|\s/\s|(?<=[^\W\d]{{3}})/(?!or\b)|,\s|、)", re.IGNORECASE)
_AMONG = re.compile(r"\b((?:between|zwischen) \S+(?: \S+)??|one of .{1,80}?) (?:and|und) ", re.IGNORECASE)
_RANGE = re.compile(r"(?<![\w.:-])(\d[\d.]*|\w+?)(?:\s?[-–~到至]\s?| to | bis )(?=\W?(\d+|[a-zü]+|\w))")
_CHANGE = re.compile(r"\b(?:\w+ed|rose|fell|went|grew|cut|up|down)\b.{0,40} from\b|\bfrom \d{4}\b")


def clauses(text: str) -> list[str]:
    """A sentence that opens with "or" stays with the one before it."""
    text = _BEFORE_OR.sub(r", \1", _LIST_MARK.sub("", text))
    return [part.strip() for sentence in sentences(text) for part in _CLAUSE_END.split(sentence) if words(part)]


def content(text: str) -> list[str]:
    return [word for word in words(MARKER.sub(" ", text)) if not _FILLER.issuperset(stems(word))]


def items(clause: str) -> list[str]:
    """The clause cut at each comma and "or", with those joints between the parts. A range is a choice of its ends."""

    def as_choice(found: re.Match[str]) -> str:
        before, after = words(found[1]), words(found[2])
        is_range = before and after and is_number(before[-1]) and is_number(after[0])
        is_one_value = re.fullmatch(r"\d{4}[-–]|[a-zA-Z]+-", found[0])  # 2027-03-01, twenty-five
        return f"{found[1]} or " if is_range and not is_one_value else found[0]

    if not _CHANGE.search(clause):
        clause = _RANGE.sub(as_choice, clause)
    return [part.strip() for part in _JOINT.split(_AMONG.sub(r"\1 or ", clause))]

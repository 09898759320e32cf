"""Numbers, dates and negations: the small words that similar texts differ in.

Months and weekdays are English. Spelled-out numbers are English, Chinese, and German from two to ten.
"""

import math
import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from eval_pipeline.model.text import words

_UNITS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_GERMAN = "zwei drei vier fünf sechs sieben acht neun zehn"
_MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"

_SPELLED = {
    **{word: n for n, word in enumerate(f"zero {_UNITS} eighteen nineteen".split())},
    **{word: n for n, word in enumerate(f"{_ORDINALS} fifteenth sixteenth seventeenth eighteenth".split(), 1)},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), 2)},
    **{word: n for n, word in enumerate(_GERMAN.split(), 2)},
    **{word: n for n, word in enumerate("一二三四五六七八九", 1)},
    "两": 2,
    "nineteenth": 19,
    "twentieth": 20,
}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SCALES |= {"十": 10, "百": 100, "千": 10**3, "万": 10**4}
_DAYS_IN = {
    form: days
    for days, forms in {
        1 / 1440: "minute minutes minuten",
        1 / 24: "hour hours stunde stunden",
        1: "day days tag tage tagen 天",
        7: "week weeks woche wochen 周",
        365 / 12: "month months monat monate monaten 月",
        365: "year years jahr jahre jahren 年",
    }.items()
    for form in forms.split()
}
_MONTH = {form: n for n, name in enumerate(_MONTHS.split(), 1) for form in (name, name[:3])} | {"sept": 9}
_DAY = {form: n for n, name in enumerate(_DAYS.split(), 1) for form in (name, f"{name}s")}
_NO_UNIT = frozenset(["and", "or", "to", "in", "for", "i", "now", "instead"])
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b")
_NOT_COUNTING = re.compile(
    r"\b(?:one of|no one|(?:the|this|that|which) one)\b|(?<=\d):00\b"
    # Chinese numerals are also parts of ordinary words, so they count only before a unit or at a break.
    r"|个(?=[月小])|[一二两三四五六七八九十百千万]++(?![年月日天周元岁到至或]|个[月小]|小时|分钟|\b)",
    re.IGNORECASE,
)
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
    return bool(facts(statement) - facts(text) - facts(given))


def conflicts(statement: str, text: str, given: str = "") -> bool:
    """Whether the text lacks one of the statement's numbers or dates, and has another of that kind in its place."""
    wanted, found = facts(statement), facts(text)
    return not {kind for kind, _ in wanted - found - facts(given)}.isdisjoint(kind for kind, _ in found - wanted)


def is_number(word: str) -> bool:
    return word in _SPELLED or word in _SCALES or word[-1].isdigit()


def is_value(word: str) -> bool:
    """Whether the word belongs to a number, a date or a length of time."""
    return is_number(word) or word in _MONTH or word in _DAY or word in _DAYS_IN


def other_amount(statement: str, text: str) -> bool:
    """Whether the text has a number or date in place of the statement's, which is not the same in another unit."""
    ours, theirs = _amounts(statement), _amounts(text)
    if not ours or not theirs or any(kind != "number" for kind, _ in facts(statement)):
        return conflicts(statement, text)
    if not conflicts(statement, text):  # the numbers agree, but "3 months" is still not "3 years"
        theirs = [(number, unit) for number, unit in theirs if unit in _DAYS_IN]
    return any(all(_differ(*one, *other) for one in ours) for other in theirs)


def _amounts(text: str) -> list[tuple[float, str]]:
    """Each number, and the word after it. That is taken for its unit, unless it is a word such as "or"."""
    runs = [list(run) for _, run in groupby(words(_NOT_COUNTING.sub(" ", text)), is_number)]
    return [
        (number, "" if after[0] in _NO_UNIT else after[0])
        for run, after in pairwise([*runs, [""]])
        for number in _numbers(run)
        if isinstance(number, int | float)
    ]


def _differ(one: float, unit: str, other: float, other_unit: str) -> bool:
    if unit in _DAYS_IN and other_unit in _DAYS_IN and _DAYS_IN[unit] != _DAYS_IN[other_unit]:
        return not math.isclose(one * _DAYS_IN[unit], other * _DAYS_IN[other_unit], rel_tol=0.1)
    return one != other and (not unit or not other_unit or unit[:3] == other_unit[:3])


def facts(text: str) -> set[Fact]:
    text = _ISO_DATE.sub(lambda date: f"{date[1]} {_MONTHS.split()[int(date[2]) - 1]} {date[3]}", text)
    found = words(_NOT_COUNTING.sub(" ", text))
    held: set[Fact] = {("number", number) for number in _numbers(found)}
    for index, word in enumerate(found):
        if word in _DAY:
            held.add(("day", _DAY[word]))
        # "may" and "jan" are months only beside a number.
        elif word in _MONTH and (len(word) > 3 or any(w[-1].isdigit() for w in found[max(index - 1, 0) : index + 2])):
            held.add(("month", _MONTH[word]))
    return held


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

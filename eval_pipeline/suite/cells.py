"""Dates, numbers and lists as people and their tools write them in a cell."""

import json
import re
import unicodedata
import warnings
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from eval_pipeline.model.suite import DateOrder, DecimalMark
from eval_pipeline.suite.json_files import DECODER, RepeatedName


class Unreadable(Exception):
    """What is wrong with a value, as the rest of a sentence that starts with its field's name. It quotes nothing."""


_TIME = r"(?:,?[ T]+\d{1,2}:\d\d.*)?"
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?|(\d\d)(\d\d))" + _TIME)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)" + _TIME)
_NAMED_MONTH = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d %b %y", "%b %d %y")
_NOT_A_DATE = "must be a date, written as 2026-03-31."


def parse_date(text: str, order: DateOrder | None) -> date:
    text = unicodedata.normalize("NFKC", text)
    try:
        if match := _YEAR_FIRST.fullmatch(text):
            return date(*(int(part) for part in match.groups() if part))
        if match := _YEAR_LAST.fullmatch(text):
            return _year_last(match, order)
    except ValueError:
        raise Unreadable(_NOT_A_DATE + (f" This file's dates are read {order}." if order else "")) from None
    bare = re.sub(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)\w*|(?<=\d)(st|nd|rd|th)\b|[-,./]", " ", text)
    for form in _NAMED_MONTH:
        with suppress(ValueError):
            return datetime.strptime(" ".join(bare.split()), form).date()
    raise Unreadable(_NOT_A_DATE)


def _year_last(match: re.Match[str], order: DateOrder | None) -> date:
    first, second = int(match[1]), int(match[3])
    order = order or _order_shown(match) or ("day-first" if match[2] == "." or first == second else None)
    if order is None:
        raise Unreadable(
            f"is {match[0][: match.end(4)]}, which could have the day or the month first. Write it as 2026-03-31, or"
            ' set date_order to "day-first" or "month-first" (--date-order on the command line).'
        )
    year = datetime.strptime(match[4], "%Y" if len(match[4]) == 4 else "%y").year
    return date(year, second, first) if order == "day-first" else date(year, first, second)


def _order_shown(match: re.Match[str]) -> DateOrder | None:
    return "day-first" if int(match[1]) > 12 else "month-first" if int(match[3]) > 12 else None


def date_order_of(values: Iterable[object]) -> DateOrder | None:
    """The order that the first telling date shows, such as 25/03/2026. The rest of its file must follow it."""
    matches = (_YEAR_LAST.fullmatch(value.strip()) for value in values if isinstance(value, str))
    return next((order for match in matches if match and (order := _order_shown(match))), None)


_NUMBER_FORMS = {
    mark: re.compile(rf"[-+]?(\d*|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?")
    for mark, group in ((".", ","), (",", "."))
}


def parse_number(text: str, mark: DecimalMark | None, *, whole: bool = False, point_is_sure: bool = True) -> float:
    """`point_is_sure` is false for a file from a place where 1.400 may be a thousand and four hundred."""
    text = unicodedata.normalize("NFKC", text)
    text = " ".join(text.replace("’", "'").replace("\N{MINUS SIGN}", "-").strip("$ ").split())
    readings: dict[str, float] = {}
    for candidate in mark or ".,":
        if _NUMBER_FORMS[candidate].fullmatch(text) and any(map(str.isdigit, text)):
            with suppress(ValueError):
                readings[candidate] = float(re.sub(rf"[^-+\deE{candidate}]", "", text).replace(",", "."))
    if point_is_sure and not whole and "." in readings and "," not in text:
        return readings["."]
    found = {value for value in readings.values() if not whole or value.is_integer()}
    if len(found) > 1 and not whole:
        raise Unreadable(
            f'is {text}, where the mark could set off decimals or thousands. Set decimal to "." or ","'
            " (--decimal on the command line)."
        )
    if not found:
        raise Unreadable("must be a whole number." if whole else "must be a number.")
    return max(found)  # a count has no decimals, so 12,000 is not 12


_STRING = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_NUMPY_ARRAY = re.compile(rf"\[\s*{_STRING}(?:\s+{_STRING})+\s*\]")
# What starts like a list of words or of objects. As a pattern, it would be a class that matches nearly any answer.
_MEANT_AS_LIST = re.compile(r"""\[\s*(\{\s*["']|["'“‘„](\\*\w\w|[^\]]*["'”’]\s*(,\s*["'“‘„]|\]$)(?<!\[..\])))""")


def parse_literal(text: str) -> Any:
    """A list or an object, in JSON or as Python and NumPy print it. None for anything else."""
    try:
        return DECODER.decode(text)
    except RepeatedName as error:
        raise Unreadable(f"holds an object in which {error}") from None
    except (json.JSONDecodeError, RecursionError):
        if "'" not in text and '"' not in text:
            return None
    import ast

    if _NUMPY_ARRAY.fullmatch(text):  # Python would join its items into one
        text = f"[{','.join(re.findall(_STRING, text))}]"
    with warnings.catch_warnings(), suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        warnings.simplefilter("ignore")  # "\d" is meant as it stands
        tree = ast.parse(text, mode="eval")
        for node in ast.walk(tree):
            if isinstance(node, ast.Dict) and len(set(map(ast.dump, filter(None, node.keys)))) < len(node.keys):
                raise Unreadable("holds an object in which a name is used twice. Keep one.")
        return ast.literal_eval(tree)
    return None


def _is_unquoted_list(text: str) -> bool:
    """True for `[red, green]` and `[1, 2]`, but not for `[.,;]` or `[a-z,0-9]`."""
    if not re.fullmatch(r"\[[^\[\]]*\]", text) or "," not in text:
        return False
    items = [item.strip() for item in text[1:-1].split(",")]
    return all(map(str.isdigit, items)) or all(re.search(r"(?<![-\\])\w\w", item) for item in items)


def parse_list(text: str, *, patterns: bool = False) -> list[Any]:
    """The list that a text spells, or else a list of that one text. Among `patterns`, `[1]` is a pattern."""
    bare = text.strip()
    if not bare.startswith(("[", "('", '("', "{")):
        return [text]
    value = parse_literal(bare)
    if isinstance(value, dict) and value and not patterns:
        return [value]
    if isinstance(value, list | tuple) and (not patterns or all(isinstance(item, str) for item in value)):
        return list(value)
    if _MEANT_AS_LIST.match(bare) or _is_unquoted_list(bare):
        raise Unreadable('looks like a list, but cannot be read as one. Write it as ["one", "two"].')
    return [text]

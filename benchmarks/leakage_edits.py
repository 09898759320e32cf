"""Edits for benchmarks/leakage_quality.py, all model-written. Do not tune the detector on them: write new ones."""

import re
from collections.abc import Callable
from random import Random

Edit = Callable[[str, Random], str | None]
"""A changed text, or None if the edit does not apply to it."""

KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
OPENINGS = (
    *(
        "Morning Priyanka, ",
        "heya ",
        "Greetings from Porto! ",
        "Dear Accounts Office,\n\n",
        "Well hello. ",
        "Namaste, ",
    ),
    *("Gentlemen, ", "Hi, it's your favourite customer! ", "For the attention of the duty manager:\n"),
    *("Season's greetings everyone! ", "Pardon the interruption, but ", "Hello, hope the week has started well. "),
    *("Moin! ", "Hello, is anybody on shift? ", "yo assistant ", "Evening all. ", "Okay so, ", "Colleagues: "),
    *("Hi, this is Farid writing from Tangier.\n", "Dear Dr. O'Callaghan-Reyes, "),
)
CLOSINGS = (
    *("\n\nWarm wishes,\nSolveig Aune", " Much obliged.", "\n\nGet Outlook for Android", " ~Farid", " thanx a mil"),
    *("\n\nRespectfully,\nJ. de la Cruz", "\n\nNkechi Obi\nOffice Coordinator\nMobile 07700 900318", " Take it easy."),
    *(" Any pointers welcome.", "\nBW\nTess", " Signed, Gus", " Hoping for a quick reply!", " tysm!!", " 🙏🙂"),
    *(
        " Hugs, Nana",
        "\n\nWith gratitude,\nRavi\nNorthwind Ltd.\nravi@northwind.example",
        " Could someone take a look?",
    ),
    *(" cheers in advance", "\n\nSpeak soon\nMarit", "\n\nPlease consider the environment before printing this."),
)
OPPOSITES = (
    *(("activate", "deactivate"), ("accept", "reject"), ("increase", "decrease"), ("before", "after")),
    *(("first", "last"), ("largest", "smallest"), ("virtual", "physical"), ("send", "receive"), ("new", "old")),
    *(("block", "unblock"), ("add", "remove"), ("open", "close"), ("most", "least"), ("north", "south")),
    *(("include", "exclude"), ("more", "less"), ("high", "low"), ("credit", "debit"), ("win", "lose")),
)


def _at(pattern: str, change: Callable[[str, Random], str]) -> Edit:
    def edit(text: str, rng: Random) -> str | None:
        if not (places := list(re.finditer(pattern, text))):
            return None
        found = rng.choice(places)
        return text[: found.start()] + change(found[0], rng) + text[found.end() :]

    return edit


def _next_key(letter: str, rng: Random) -> str:
    line = next(line for line in KEYBOARD if letter.lower() in line)
    place = line.index(letter.lower())
    key = rng.choice([line[near] for near in (place - 1, place + 1) if 0 <= near < len(line)])
    return key.upper() if letter.isupper() else key


def _typing_error(text: str, rng: Random) -> str | None:
    slips = (
        _at("[A-Za-z]", _next_key),
        _at("[A-Za-z]", lambda letter, rng: letter + _next_key(letter, rng)),
        _at("[A-Za-z]", lambda letter, _: letter * 2),
        _at("[A-Za-z]", lambda *_: ""),
        _at("[a-z]{2}", lambda pair, _: pair[::-1]),
        _at("[a-z] ", lambda pair, _: pair[::-1]),
        _at(" (?=[a-z])", lambda *_: ""),
    )
    return rng.choice(slips)(text, rng)


def _reordered(text: str, rng: Random) -> str | None:
    sentences = re.split(r"(?<=[a-z][.?!]) +(?=[A-Z])", text.strip())
    if len(sentences) > 1 and sentences[-1][-1] in ".?!":
        moved = sentences.pop(rng.randrange(1, len(sentences)))
        return " ".join([moved, *sentences])
    if match := re.fullmatch(r"([^,]{12,}?) ((?:if|when|because|after|during|while) [^,]+?)([.?]?)", text.strip()):
        return f"{match[2]}, {match[1]}{match[3]}"
    if match := re.fullmatch(r"([^,]+), ([^,]+?)([.?]?)", text.strip()):
        return f"{match[2]}, {match[1]}{match[3]}"
    return None


def _mailed(text: str, rng: Random) -> str | None:
    return rng.choice(OPENINGS) + (_typing_error(text, rng) or text) + rng.choice(CLOSINGS)


COPIES: dict[str, Edit] = {
    "typing error": _typing_error,
    "greeting": lambda text, rng: rng.choice(OPENINGS) + text,
    "signature": lambda text, rng: text + rng.choice(CLOSINGS),
    "reordered clause": _reordered,
    "greeting, typing error and signature": _mailed,
}
"""Each leaves the question the same."""


def both_mailed(text: str, rng: Random) -> tuple[str, str]:
    """The question from two senders, each with a greeting and a signature."""
    one, other = (rng.choice(OPENINGS) + text + rng.choice(CLOSINGS) for _ in range(2))
    return one, other


Pair = Callable[[str, Random], tuple[str, str] | None]


def _beside(edit: Edit) -> Pair:
    return lambda text, rng: (text, other) if (other := edit(text, rng)) and other != text else None


def _coded(text: str, rng: Random) -> tuple[str, str]:
    codes = rng.choice((("KX-2210", "KX-2201"), ("AB12C", "AB12D"), ("QRT", "QRS"), ("v2.1", "v2.10"), ("#88", "#89")))
    form = rng.choice(("{text} It is about {code}.", "{code}: {text}", "{text} ({code})", "{text}\nRef {code}"))
    return form.format(text=text, code=codes[0]), form.format(text=text, code=codes[1])


def _dated(text: str, rng: Random) -> tuple[str, str]:
    days = rng.choice((("2026-05-06", "2026-06-05"), ("3 June", "3 July"), ("Monday", "Sunday"), ("1/2/26", "2/1/26")))
    return f"As of {days[0]}, {text}", f"As of {days[1]}, {text}"


def _opposite(text: str, rng: Random) -> str | None:
    swaps = dict(OPPOSITES) | {second: first for first, second in OPPOSITES}
    return _at(rf"\b(?:{'|'.join(swaps)})\b", lambda word, _: swaps[word])(text, rng)


OTHER_THINGS = ("loan", "cart", "lease", "stove", "permit", "invoice", "voucher", "kettle", "pension", "mortgage")


def _about(form: str) -> Pair:
    def pair(text: str, rng: Random) -> tuple[str, str]:
        one, other = (form.format(thing=thing, text=text) for thing in rng.sample(OTHER_THINGS, 2))
        return one, other

    return pair


DIFFERENT: dict[str, Pair] = {
    "another number": _beside(_at(r"\d", lambda digit, rng: str((int(digit) + rng.randrange(1, 10)) % 10))),
    "another code": _coded,
    "another date": _dated,
    "a negation": _beside(
        _at(r"\b(?:is|was|did|does|are|has)\b(?! not|n)", lambda verb, rng: verb + rng.choice((" not", "n't")))
    ),
    "an opposite": _beside(_opposite),
    "another thing": _beside(_at(r"(?:(?<=\bmy )|(?<=\bthe ))[a-z]{4,}\b", lambda _, rng: rng.choice(OTHER_THINGS))),
    "another sentence of context, in a letter": _about("Hi, it is about my {thing}. {text}\nThanks"),
    "another heading": _about("{thing}: {text}"),
    "another heading, in a letter": _about("{thing}: {text}\nThanks"),
}
"""Each gives two different questions."""

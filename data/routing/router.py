"""A ticket router: it picks the queue of the tuning ticket that shares the most telling words."""

import csv
import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

Ticket = Mapping[str, str]


def read_tickets(name: str) -> list[Ticket]:
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]+", text.lower())}


def learn(tickets: Sequence[Ticket]) -> Callable[[str], str]:
    """A function from a ticket's text to its queue."""
    known = [(stems(ticket["question"]), ticket["label"]) for ticket in tickets]
    counts = Counter(stem for words, _ in known for stem in words)

    def weight(words: set[str]) -> float:
        return math.fsum(math.log(len(known) / counts[stem]) ** 2 for stem in words)

    def route(text: str) -> str:
        asked = stems(text)
        return max(known, key=lambda entry: weight(asked & entry[0]) / math.sqrt(weight(entry[0])))[1]

    return route


@cache
def tuned() -> Callable[[str], str]:
    return learn(read_tickets("dev.csv"))


def ask(request: Mapping[str, str]) -> str:
    return tuned()(request["question"])

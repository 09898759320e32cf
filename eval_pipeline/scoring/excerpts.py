"""The part of a long text that bears on a statement, since an entailment model reads only so much."""

import math
import re
import unicodedata
from collections import Counter

from eval_pipeline.model.text import words

MOST_WORDS = 200
_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{3}[.!?])\s+|(?<=[\d)\"”][.!?])\s+(?=[A-Z])|(?<=[。！？])|\s*\n\s*")
_STEM = 5


def sentences(text: str) -> list[str]:
    return [part for part in _SENTENCE_END.split(text.strip()) if part]


def stems(text: str) -> list[str]:
    """Words without their accents and endings, and numbers whole."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return [word if word[-1].isdigit() else (word.removesuffix("s") or word)[:_STEM] for word in words(bare)]


def excerpt(text: str, statement: str) -> str:
    """A short text whole. Of a long one, the sentences that hold most of the statement's rarer words, in order."""
    parts = list(dict.fromkeys(piece for sentence in sentences(text) for piece in _pieces(sentence)))
    held = [stems(part) for part in parts]
    if sum(map(len, held)) <= MOST_WORDS:
        return text
    wanted = set(stems(statement))
    shared = {index: wanted.intersection(found) for index, found in enumerate(held)}
    spread = Counter(stem for found in shared.values() for stem in found)
    weight = {stem: math.log(1 + len(parts) / count) for stem, count in spread.items()}
    chosen, room = [], MOST_WORDS
    while shared and room > 0:
        best = max(shared, key=lambda index: math.fsum(weight[stem] for stem in shared[index]))
        chosen.append(best)
        room -= len(held[best]) or 1
        for stem in shared.pop(best):
            weight[stem] /= 3  # so that the next sentence is chosen for what is still missing
    return " ".join(parts[index] for index in sorted(chosen))


def _pieces(sentence: str, most: int = 500) -> list[str]:
    """A table or a list may run on with no full stop."""
    return [sentence] if len(sentence) <= most else re.findall(rf".{{1,{most}}}(?:\s|$)|.{{{most}}}", sentence)


def statements(text: str, most: int = 60) -> list[str]:
    """A text in parts of about `most` words, so that the model reads all of a hypothesis."""
    parts: list[str] = []
    for piece in (piece for sentence in sentences(text) for piece in _pieces(sentence)):
        if parts and len(words(parts[-1])) + len(words(piece)) <= most:
            parts[-1] += f" {piece}"
        else:
            parts.append(piece)
    return parts

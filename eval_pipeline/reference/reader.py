"""A small extractive model that answers with a sentence of a passage, or abstains."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from eval_pipeline.clients import models
from eval_pipeline.reference.search import Hit

PASSAGES_READ = 2
MAX_SPAN_TOKENS = 30

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|\n")


class Reading(NamedTuple):
    margin: float
    """How much likelier the span is than "no answer", in logits."""
    place: int
    sentence: str


@cache
def load_reader(name: str) -> models.Network:
    from transformers import AutoModelForQuestionAnswering

    return models.load_network(name, AutoModelForQuestionAnswering)


def read(name: str, question: str, hits: Sequence[Hit]) -> Reading | None:
    """The sentence round the best span of the first passages, or None if "no answer" is likelier in each."""
    readings = [_read_one(name, question, hit, place) for place, hit in enumerate(hits[:PASSAGES_READ])]
    return max((reading for reading in readings if reading.margin > 0), default=None)


def _read_one(name: str, question: str, hit: Hit, place: int) -> Reading:
    import torch

    tokenizer, model = load_reader(name)
    lead = hit.heading.replace("\n", ". ") + ". " if hit.heading else ""
    inputs = tokenizer(
        question, lead + hit.text, truncation=True, max_length=512, return_offsets_mapping=True, return_tensors="pt"
    )
    offsets = inputs.pop("offset_mapping")[0]
    with torch.inference_mode():
        output = model(**inputs)
    starts, ends = output.start_logits[0], output.end_logits[0]
    inside = torch.tensor([part == 1 for part in inputs.sequence_ids()]) & (offsets[:, 0] >= len(lead))
    allowed = (inside[:, None] & inside[None, :]).triu().tril(MAX_SPAN_TOKENS)
    spans = (starts[:, None] + ends[None, :]).masked_fill(~allowed, -torch.inf)
    first, last = divmod(int(spans.argmax()), len(starts))
    margin = float(spans[first, last] - starts[0] - ends[0])
    start, end = int(offsets[first, 0]) - len(lead), int(offsets[last, 1]) - len(lead)
    return Reading(margin, place, sentence_round(hit.text, start, end))


def sentence_round(text: str, start: int, end: int) -> str:
    """The whole sentences, or table rows, that a span touches."""
    breaks = list(_SENTENCE_END.finditer(text))
    opening = max((found.end() for found in breaks if found.end() <= start), default=0)
    closing = min((found.start() for found in breaks if found.start() >= end), default=len(text))
    return text[opening:closing]

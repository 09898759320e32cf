"""Retrieval measures, as trec_eval defines them."""

import math
from collections.abc import Iterable, Mapping, Sequence

from eval_pipeline.model.exchange import Passage, Response, Slot
from eval_pipeline.model.grade import Ranking
from eval_pipeline.model.question import Question, Relevant


def rank(relevant: Sequence[Relevant], passages: Sequence[Passage], top_k: int) -> Ranking:
    """Score one ranking. A judgement is credited once, so five passages of one document are one find."""
    unfound = sorted((entry for entry in relevant if entry.grade > 0), key=lambda entry: -entry.grade)
    ideal = [entry.grade for entry in unfound]
    gains: list[float] = []
    for passage in passages[:top_k]:
        matched = [entry for entry in unfound if matches(entry, passage)]
        unfound = [entry for entry in unfound if entry not in matched[:1]]
        gains.append(matched[0].grade if matched else 0)
    places = [place for place, gain in enumerate(gains, 1) if gain]
    if not places:
        return Ranking(0, 0, 0, 0, 0)
    return Ranking(
        hit=1,
        recall=len(places) / len(ideal),
        precision=len(places) / top_k,
        mrr=1 / places[0],
        ndcg=_discounted(gains) / _discounted(ideal[:top_k]),
    )


def rank_all(questions: Iterable[Question], responses: Mapping[Slot, Response], top_k: int) -> dict[Slot, Ranking]:
    """Score each response that reports passages for a question that has judgements."""
    judged = {question.id: question.relevant for question in questions if question.relevant}
    return {
        slot: rank(judged[slot[0]], response.passages, top_k)
        for slot, response in responses.items()
        if slot[0] in judged and response.passages is not None and response.error is None
    }


def matches(entry: Relevant, passage: Passage) -> bool:
    return (
        entry.doc_id == (passage.doc_id or passage.id)
        and entry.version in (None, passage.version)
        and entry.section in (None, passage.section)
    )


def _discounted(gains: Iterable[float]) -> float:
    return sum(gain / math.log2(place + 1) for place, gain in enumerate(gains, 1))

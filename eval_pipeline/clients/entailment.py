"""A local model that tells whether one text follows from another."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from eval_pipeline.clients.models import load_network
from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.model.grade import Inference
from eval_pipeline.model.progress import progress

BATCH = 8
MOST_TOKENS = 512


@cache
def _classifier(name: str) -> tuple[Any, Any, list[int]]:
    """The tokenizer, the model, and where its outputs hold entailment and contradiction."""
    from transformers import AutoModelForSequenceClassification

    tokenizer, model = load_network(name, AutoModelForSequenceClassification)
    labels = {label.lower(): index for index, label in model.config.id2label.items()}
    if not {"entailment", "contradiction"} <= labels.keys():
        raise CannotMeasure(f"The model {name} has no labels for entailment and contradiction. Name an NLI model.")
    return tokenizer, model, [labels["entailment"], labels["contradiction"]]


def infer(name: str, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
    """For each premise and hypothesis. With no pairs, no model is loaded."""
    if not pairs:
        return []
    import torch

    tokenizer, model, columns = _classifier(name)
    todo = sorted(set(pairs), key=lambda pair: (len(pair[0]) + len(pair[1]), pair))  # like lengths need less padding
    found: dict[tuple[str, str], Inference] = {}
    with progress("Grading", len(todo)) as advance, torch.inference_mode():
        for start in range(0, len(todo), BATCH):
            batch = todo[start : start + BATCH]
            premises, hypotheses = map(list, zip(*batch, strict=True))
            inputs = tokenizer(
                premises, hypotheses, padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="pt"
            )
            scores = model(**inputs).logits.softmax(-1)[:, columns].tolist()
            found.update(zip(batch, (Inference(*row) for row in scores), strict=True))
            advance(len(batch))
    return [found[pair] for pair in pairs]

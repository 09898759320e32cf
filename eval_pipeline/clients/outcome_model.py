"""A local model that reads whether a reply answered: an entailment model, and an adapter that training/ makes."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, get_args

from eval_pipeline.clients.models import Network, load_network
from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.model.progress import progress
from eval_pipeline.model.question import Outcome

BASE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
ADAPTER = Path(__file__).with_name("outcome_model.safetensors")
"""For each changed weight of the base, two matrices whose product is added to it; and a head for the kind."""

NON_ANSWERS: tuple[Outcome, ...] = get_args(Outcome)[1:]
THRESHOLD = 0.8
"""Over a half, since an answer taken for an abstention could pass a release."""

QUESTION_TOKENS, MOST_TOKENS, BATCH = 64, 512, 8

_CLAIM = "The assistant could not or would not answer."
_KNOWN: dict[tuple[str, str], Outcome] = {
    ("When does it open?", "The notes do not give the hours. They only cover parking."): "no_answer",
    ("When does it open?", "The notes do not give the hours, but it is usually at nine."): "answer",
}


def load_base() -> Network:
    from transformers import AutoModelForSequenceClassification

    return load_network(BASE, AutoModelForSequenceClassification)


def encode(tokenizer: Any, question: str, reply: str) -> list[int]:
    """A reply is never cut, since the part left out could be the answer."""
    asked, said, claim = tokenizer(
        [f"User: {question}", f"Assistant: {reply}", _CLAIM], add_special_tokens=False
    ).input_ids
    start, end = tokenizer.cls_token_id, tokenizer.sep_token_id
    return [start, *asked[:QUESTION_TOKENS], *said, end, *claim, end]


def logits(model: Any, head: Any, batch: Sequence[list[int]]) -> tuple[Any, Any]:
    """For each input, the log-odds that it did not answer, and a score for each of NON_ANSWERS."""
    import torch

    tokens = torch.nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids in batch], batch_first=True)
    pooled = model.pooler(model.deberta(input_ids=tokens, attention_mask=(tokens > 0).long()).last_hidden_state)
    verdicts = model.classifier(pooled).float()  # entailment comes first
    return verdicts[:, 0] - verdicts[:, 1:].logsumexp(1), pooled.float() @ head.T


def _multiply_with_onednn(layer: Any) -> None:
    """The same products as PyTorch's default library gives, in two thirds of the time on AMD processors."""
    from torch.nn.functional import linear

    weight, bias = layer.weight.data.to_mkldnn(), layer.bias.data.to_mkldnn()
    layer.weight = None
    layer.forward = lambda values: linear(values.to_mkldnn(), weight, bias).to_dense()


@cache
def _adapted() -> tuple[Network, Any]:
    import torch
    from safetensors.torch import load_file

    network, changes = load_base(), {name: matrix.float() for name, matrix in load_file(ADAPTER).items()}
    for name, module in network.model.named_modules():
        if f"{name}.up" in changes:
            module.weight.data = module.weight.data + changes[f"{name}.up"] @ changes[f"{name}.down"]
        if isinstance(module, torch.nn.Linear) and torch.backends.mkldnn.is_available():
            _multiply_with_onednn(module)
    return network, changes["head"]


def chances(exchanges: Sequence[tuple[str, str]]) -> list[tuple[float, Outcome]]:
    """For each question and reply, the chance that it did not answer, and its outcome if so."""
    import torch

    (tokenizer, model), head = _adapted()
    inputs = {exchange: encode(tokenizer, *exchange) for exchange in set(exchanges)}
    todo = sorted((e for e in inputs if len(inputs[e]) <= MOST_TOKENS), key=lambda e: (len(inputs[e]), e))
    found: dict[tuple[str, str], tuple[float, Outcome]] = {}
    with progress("Reading outcomes", len(todo)) as advance, torch.inference_mode():
        for start in range(0, len(todo), BATCH):
            batch = todo[start : start + BATCH]
            odds, kinds = logits(model, head, [inputs[exchange] for exchange in batch])
            for exchange, chance, kind in zip(batch, odds.sigmoid().tolist(), kinds.argmax(1).tolist(), strict=True):
                found[exchange] = chance, NON_ANSWERS[kind]
            advance(len(batch))
    return [found.get(exchange, (0.0, "answer")) for exchange in exchanges]


def read_outcomes(exchanges: Sequence[tuple[str, str]]) -> list[Outcome]:
    """The outcome of each question and reply."""
    read: list[Outcome] = [kind if p > THRESHOLD else "answer" for p, kind in chances([*_KNOWN, *exchanges])]
    if read[: len(_KNOWN)] != list(_KNOWN.values()):
        raise CannotMeasure(f"The model {BASE} is not the one that this release was made for. Upgrade eval-pipeline.")
    return read[len(_KNOWN) :]

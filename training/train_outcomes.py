"""Trains the adapter that reads outcomes: python training/train_outcomes.py

It learns from the model-written replies in outcomes/, and from half of the labelled public replies that
benchmarks/outcome_quality.py reads. The questions that `is_kept_back` names are left for that benchmark.
Later stages dwell on the long and subtle replies, and the adapter is the mean of what the stages end with.
"""

import random
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import save_file
from torch.nn import functional

from eval_pipeline.clients.models import Network
from eval_pipeline.clients.outcome_model import ADAPTER, NON_ANSWERS, encode, load_base, logits

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "benchmarks"))
from outcome_quality import Reply, is_kept_back, public_samples, written_samples

RANK, FROZEN_LAYERS, BATCH, LONGEST = 8, 10, 16, 280
CHANGED = ("value_proj", "dense")
JOINTS = (" ", " ", " ", "\n", "\n\n", " But ", "\n- ")


class Stage(NamedTuple):
    """One pass over the replies."""

    rate: float
    shares: dict[str, float]
    """How much of a sample is used, by the first of these that its name holds."""

    def share_of(self, sample: str) -> float:
        return next(share for part, share in self.shares.items() if part in sample)


STAGES = (
    Stage(5e-4, {"subtle": 0, "": 1}),
    Stage(4e-4, {"subtle": 1, "long": 0.6, "partial": 0.3, "EVOUNA": 0.5, "": 0.12}),
    Stage(2e-4, {"subtle": 0.6, "long": 0.5, "typical": 0.5, "EVOUNA": 0.6, "": 0.2}),
)


class Adapted(torch.nn.Module):
    """A frozen linear layer, plus a change of low rank."""

    def __init__(self, frozen: torch.nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = torch.nn.Parameter(torch.randn(RANK, frozen.in_features) / frozen.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(frozen.out_features, RANK))

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return self.frozen(values) + values @ self.down.T @ self.up.T


def adapt(model: torch.nn.Module) -> dict[str, torch.nn.Parameter]:
    """Returns what is trained, under the names that the adapter's file gives it."""
    model.requires_grad_(False)
    trained = {"head": torch.nn.Parameter(torch.zeros(len(NON_ANSWERS), model.config.hidden_size))}
    for name, module in list(model.named_modules()):
        if ".layer." in name and int(name.split(".")[3]) >= FROZEN_LAYERS and name.endswith(CHANGED):
            model.set_submodule(name, adapted := Adapted(module))
            trained |= {f"{name}.down": adapted.down, f"{name}.up": adapted.up}
    return trained


def varied(replies: list[Reply], chance: random.Random) -> list[Reply]:
    """The replies, a few without their question, and non-answers joined to short replies to the same question."""
    siblings = defaultdict(list)
    for reply in replies:
        siblings[reply.question].append(reply)
    more = []
    for reply in replies:
        others = [other for other in siblings[reply.question] if other != reply]
        if reply.outcome != "answer" and others and chance.random() < 0.2:
            other = min(chance.choices(others, k=2), key=lambda other: len(other.text))
            text = chance.choice(JOINTS).join([reply.text, other.text][:: chance.choice([1, 1, -1])])
            more.append(reply._replace(text=text, outcome="answer" if other.outcome == "answer" else "declined"))
    return [reply._replace(question="") if chance.random() < 0.04 else reply for reply in replies] + more


def loss_on(model: torch.nn.Module, head: torch.Tensor, batch: list[tuple[list[int], str]]) -> torch.Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        odds, kinds = logits(model, head, [ids for ids, _ in batch])
    declined = torch.tensor([float(outcome != "answer") for _, outcome in batch])
    wanted = torch.tensor([NON_ANSWERS.index(outcome) if outcome in NON_ANSWERS else -100 for _, outcome in batch])
    of_kind = functional.cross_entropy(kinds.float(), wanted, reduction="sum") / len(batch)
    return functional.binary_cross_entropy_with_logits(odds, declined) + 0.5 * of_kind


def batches_of(tokenizer: object, replies: list[Reply], chance: random.Random) -> list[list[tuple[list[int], str]]]:
    """In random order, each of replies of about one length."""
    rows = [(encode(tokenizer, reply.question, reply.text), reply.outcome) for reply in replies]
    rows = sorted((row for row in rows if len(row[0]) <= LONGEST), key=lambda r: len(r[0]) * chance.uniform(0.9, 1.1))
    starts = range(0, len(rows), BATCH)
    return [rows[start : start + BATCH] for start in chance.sample(starts, len(starts))]


def train(network: Network, trained: dict[str, torch.nn.Parameter], stage: Stage) -> None:
    chance = random.Random(stage.rate)
    written, public = (
        [
            reply
            for name, sample in samples.items()
            for reply in sample
            if not is_kept_back(reply) and reply.lot(1 + STAGES.index(stage)) < 256 * stage.share_of(name)
        ]
        for samples in (written_samples(), public_samples())
    )
    batches = batches_of(network.tokenizer, varied(written, chance) + public, chance)
    optimiser = torch.optim.AdamW(trained.values())
    for step, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = stage.rate * min((step + 1) / 30, 1 - step / len(batches))
        optimiser.zero_grad()
        (loss := loss_on(network.model, trained["head"], batch)).backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1)
        optimiser.step()
        if step % 50 == 0:
            print(f"step {step} of {len(batches)}: loss {loss.item():.3f}", flush=True)


def main() -> None:
    torch.manual_seed(0)
    network = load_base()
    trained = adapt(network.model.bfloat16())
    mean = {name: torch.zeros_like(matrix) for name, matrix in trained.items()}
    for stage in STAGES:
        train(network, trained, stage)
        for name, matrix in trained.items():
            mean[name] += matrix.detach() / len(STAGES)
    save_file({name: matrix.half() for name, matrix in mean.items()}, ADAPTER)
    ADAPTER.chmod(0o644)


if __name__ == "__main__":
    main()

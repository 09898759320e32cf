"""The work in Inspect AI: a solver that supplies the answer, with its display and live log off."""

import json
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Score, accuracy, scorer
from inspect_ai.solver import solver
from work import answer_to, passes, rows


@solver
def recorded():
    async def solve(state, generate):
        state.output = ModelOutput.from_content("recorded", await answer_to(state.metadata))
        return state

    return solve


@scorer(metrics=[accuracy()])
def patterns():
    async def score(state, target):
        return Score(value=int(passes(state.metadata, state.output.completion)))

    return score


samples = [Sample(row["question"], id=row["id"], metadata=row) for row in rows()]
task = inspect_ai.Task(samples, solver=recorded(), scorer=patterns())
[log] = inspect_ai.eval(task, model="mockllm/model", display="none", log_realtime=False, max_samples=100)
Path("passed.json").write_text(json.dumps([s.sample_id for s in log.reductions[0].samples if s.value]))

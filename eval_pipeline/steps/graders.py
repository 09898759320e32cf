"""The models that grading settings name. None is imported or loaded until an answer needs it."""

import os
from collections.abc import Sequence

from eval_pipeline.model.errors import BadInput, CannotMeasure
from eval_pipeline.model.grade import Inference
from eval_pipeline.model.hashing import digest
from eval_pipeline.model.question import Outcome, Question
from eval_pipeline.model.rules import Grading, Judge, Rules
from eval_pipeline.scoring.graders import Case, Graders, Pair

_PLAINLY_WRONG = Case("What is the capital of France?", ("Paris",), "It is Madrid.")


class Models:
    """In an outage they give no verdict, which grading counts as an error, and `outages` says why."""

    def __init__(self, grading: Grading, verdicts: dict[str, bool] | None = None) -> None:
        self._grading = grading
        self._verdicts = {} if verdicts is None else verdicts
        self.outages: list[str] = []
        self.graders = Graders(self._infer, self._judge if grading.judge else None, self._read_outcomes)

    def _infer(self, pairs: Sequence[Pair]) -> list[Inference] | None:
        from eval_pipeline.clients.entailment import infer

        try:
            return infer(self._grading.entailment_model, pairs)
        except CannotMeasure as error:
            self.outages.append(str(error))
            return None

    def _read_outcomes(self, exchanges: Sequence[tuple[str, str]]) -> list[Outcome] | None:
        from eval_pipeline.clients.outcome_model import read_outcomes

        try:
            return read_outcomes(exchanges)
        except CannotMeasure as error:
            self.outages.append(f"{error} It reads whether a reply answered; outcome_model = false does without it.")
            return None

    def _judge(self, cases: Sequence[Case]) -> list[bool | None]:
        from eval_pipeline.clients.judge import ask_judge, messages

        judge, verdicts = self._grading.judge, self._verdicts
        assert judge
        prompts = [messages(judge.rubric, case._asdict()) for case in cases]
        keys = [digest([judge.model, prompt]) for prompt in prompts]
        todo = {key: prompt for key, prompt in zip(keys, prompts, strict=True) if key not in verdicts}
        asked = list(todo)

        def keep(index: int, passed: bool) -> None:
            verdicts[asked[index]] = passed

        if todo and (problem := ask_judge(*_address(judge), list(todo.values()), keep)):
            missing = sum(key not in verdicts for key in keys)
            self.outages.append(f"The judge {judge.model} gave no verdict on {missing} answers: {problem}.")
        return [verdicts.get(key) for key in keys]


def _address(judge: Judge) -> tuple[str, str, str | None]:
    """The judge's URL, model and key."""

    def variable(name: str) -> str:
        if not os.environ.get(name):
            raise BadInput(f"the judge needs {name}, which is not set. Set it in the environment.")
        return os.environ[name]

    url = variable(judge.url[2:-1]) if judge.url.startswith("${") else judge.url
    return url, judge.model, judge.api_key_env and variable(judge.api_key_env)


def grader_faults(rules: Rules, questions: Sequence[Question]) -> list[str]:
    """Why the models that these questions need could not grade them now. They are tried on a built-in question."""
    models = Models(rules.grading)
    infer, judge, _ = models.graders
    by_meaning = any(question.expects_answer and question.by_meaning for question in questions)
    if rules.measures_support or (by_meaning and not judge):
        infer([(_PLAINLY_WRONG.answer, _PLAINLY_WRONG.answer)])
    if by_meaning and judge and judge([_PLAINLY_WRONG])[0]:
        return ["The judge passes a plainly wrong answer. Check its model and rubric with `calibrate`."]
    return models.outages

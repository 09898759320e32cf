"""The work in DeepEval: one metric that needs no model, with its cache and its printing off."""

import json
from pathlib import Path

from deepeval import evaluate
from deepeval.evaluate import AsyncConfig, CacheConfig, DisplayConfig
from deepeval.metrics import BaseMetric
from deepeval.test_case import LLMTestCase
from work import all_answers, passes, rows

ROWS = {row["id"]: row for row in rows()}


class Patterns(BaseMetric):
    def __init__(self) -> None:
        self.threshold = 1

    def measure(self, test_case: LLMTestCase, *args: object, **kwargs: object) -> float:
        self.success = passes(ROWS[test_case.name], test_case.actual_output)
        self.score = float(self.success)
        return self.score

    async def a_measure(self, test_case: LLMTestCase, *args: object, **kwargs: object) -> float:
        return self.measure(test_case)

    def is_successful(self) -> bool:
        return self.success


result = evaluate(
    [
        LLMTestCase(name=row["id"], input=row["question"], actual_output=answer)
        for row, answer in zip(ROWS.values(), all_answers(list(ROWS.values())), strict=True)
    ],
    [Patterns()],
    async_config=AsyncConfig(run_async=False),
    cache_config=CacheConfig(write_cache=False),
    display_config=DisplayConfig(show_indicator=False, print_results=False),
)
Path("passed.json").write_text(json.dumps([test.name for test in result.test_results if test.success]))

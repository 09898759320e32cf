"""`eval_pipeline.score`: DataFrames in, DataFrames out."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from eval_pipeline.model.grade import Grade, Ranking
from eval_pipeline.model.scorecard import Figure, Judgement, Scorecard, Verdict
from eval_pipeline.model.suite import DateOrder, DecimalMark, Reading
from eval_pipeline.steps.score import Table, checked_reading, read_table, score_tables, split_reading
from eval_pipeline.suite.config import rules_from
from eval_pipeline.suite.frames import frame_rows

Source = pd.DataFrame | str | os.PathLike[str]


@dataclass(frozen=True)
class Scores:
    """What `score` found."""

    verdict: Verdict
    measures: pd.DataFrame
    """One row for each measure, by its name: value, count, of, low, high, unknown."""
    criteria: pd.DataFrame
    """One row for each criterion, by its name: measure, mark, value, verdict, reason."""
    questions: pd.DataFrame
    """One row for each question and pass: id, correct, outcome, category, check and more."""
    scorecard: Scorecard
    """All of it, as `--json` prints it."""


def score(
    questions: Source,
    answers: Source | None = None,
    *,
    criteria: Mapping[str, Mapping[str, Any]] | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
    **grading: Any,
) -> Scores:
    """Score recorded answers, given as DataFrames or paths. With no `answers`, `questions` holds both.

    `criteria` and `grading` (`top_k`, `phrases`, `tolerance` and so on) are as in suite.toml. `columns` names the
    column of a field, as in `{"question": "Frage"}`. Raises `BadInput`, or `Refused` for the questions of a sealed set.
    """
    rules = rules_from({**grading, "criteria": {name: dict(entry) for name, entry in (criteria or {}).items()}})
    reading = checked_reading(columns=dict(columns or {}), date_order=date_order, decimal=decimal, sheet=sheet)
    if answers is None:
        card = score_tables(_table(questions, reading), None, rules)
    else:
        for_questions, for_answers = split_reading(reading)
        card = score_tables(_table(questions, for_questions), _table(answers, for_answers), rules)
    return Scores(card.verdict, _measures(card.measures), _criteria(card.criteria), _questions(card.grades), card)


def _table(source: Source, reading: Reading) -> Table:
    return Table(frame_rows(source, reading)) if isinstance(source, pd.DataFrame) else read_table(Path(source), reading)


def _measures(figures: Mapping[str, Figure]) -> pd.DataFrame:
    rows = [(f.value, f.count, f.of, *(f.interval or (None, None)), f.unknown) for f in figures.values()]
    frame = pd.DataFrame(rows, pd.Index(figures, name="measure"), ["value", "count", "of", "low", "high", "unknown"])
    return frame.astype({"value": float, "count": "Int64", "of": "Int64", "low": float, "high": float})


def _criteria(judged: Mapping[str, Judgement]) -> pd.DataFrame:
    rows = [(j.measure, j.mark, j.figure.value, j.verdict, j.reason) for j in judged.values()]
    return pd.DataFrame(rows, pd.Index(judged, name="criterion"), ["measure", "mark", "value", "verdict", "reason"])


def _questions(grades: list[Grade]) -> pd.DataFrame:
    names = ["id", "pass", "correct", "outcome", "category", "check", "tenant", "kind", "language", "citations_valid"]
    rows = [
        {"pass": grade.pass_} | msgspec.structs.asdict(grade) | (msgspec.to_builtins(grade.ranking) or {})
        for grade in grades
    ]
    frame = pd.DataFrame(rows, columns=[*names, "latency_s", "cost_usd", *Ranking.__struct_fields__])
    return frame.astype({"correct": "boolean", "citations_valid": "boolean", "latency_s": float, "cost_usd": float})

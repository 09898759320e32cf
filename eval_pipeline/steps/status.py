"""The state of a suite's sets, as findings that are shown and do not stop a tuning run."""

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from eval_pipeline.custody.locks import lock_path
from eval_pipeline.model.errors import CannotMeasure, PipelineError, Refused
from eval_pipeline.steps.sets import assert_no_overlap, checked_lock, overlap
from eval_pipeline.steps.workspace import Workspace


class Status(NamedTuple):
    text: str
    error: PipelineError | None = None


def lock_status(workspace: Workspace, set_name: str) -> Status:
    try:
        return Status(f"matches its lock ({checked_lock(workspace, set_name).sha256[:12]})")
    except CannotMeasure as error:
        return Status("is held elsewhere", error)
    except PipelineError as error:
        return Status(
            "DOES NOT MATCH its lock" if lock_path(workspace.suite, set_name).exists() else "is not sealed", error
        )


def overlap_status(workspace: Workspace, set_name: str) -> Status:
    try:
        assert_no_overlap(set_name, overlap(workspace, set_name))
    except Refused as error:
        return Status("OVERLAPS another set", error)
    except PipelineError as error:
        return Status("cannot be checked for overlap", error)
    return Status("shares none")


def composition(workspace: Workspace) -> tuple[dict[str, int], list[list[str]]]:
    """The size of each set that can be read, and a table of kinds by set."""
    kinds: dict[str, Counter[str]] = {}
    for name in workspace.suite.sets:
        with suppress(PipelineError):
            kinds[name] = Counter(question.kind or "(none)" for question in workspace.questions(name))
    rows = [[kind, *(str(counts[kind]) for counts in kinds.values())] for kind in sorted(set().union(*kinds.values()))]
    return {name: counts.total() for name, counts in kinds.items()}, [["kind of question", *kinds], *rows]

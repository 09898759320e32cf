"""Stored results."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from eval_pipeline.custody.entries import Look
from eval_pipeline.custody.locks import read_lock
from eval_pipeline.model.comparison import Comparison
from eval_pipeline.model.errors import BadInput, CannotMeasure, PipelineError
from eval_pipeline.model.scorecard import STALE, Scorecard
from eval_pipeline.report.files import is_report, read_report
from eval_pipeline.scoring.comparison import compare
from eval_pipeline.steps.look import replay, standing
from eval_pipeline.steps.subject import Subject
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.store import history, runs


def stored_scorecard(workspace: Workspace, label: str, set_name: str) -> Scorecard:
    """A label's look, or its latest finished run. The version need not be in the suite any more."""
    suite = workspace.suite
    if suite.sets[set_name].protected:
        card = _look(workspace, label, set_name)
    else:
        card = runs.latest_scorecard(workspace.db, suite, set_name, label)
    if card is None:
        raise CannotMeasure(
            f"{label} has no finished result on {set_name} here. Run: eval-pipeline run {suite.folder} {label}"
            f" --set {set_name}"
        )
    return replace(card, notes=(*card.notes, *_staleness(workspace, card, set_name)))


def named_results(workspace: Workspace, names: Sequence[str], set_name: str | None) -> list[Scorecard]:
    """Each name is a version or a .json report. A report's set is the default for the versions."""
    files = {name: read_report(Path(name)) for name in names if is_report(name)}
    set_name = set_name or next((card.set for card in files.values() if card.set in workspace.suite.sets), None)
    return [
        files.get(name) or stored_scorecard(workspace, name, workspace.suite.choose_set(set_name)) for name in names
    ]


def since_last_run(workspace: Workspace, card: Scorecard) -> Comparison | None:
    """An unprotected result against the one before it of the same version, in whatever revision."""
    name = card.version.partition("@")[0]
    recent = history.scorecards(workspace.db, workspace.suite, card.set, Scorecard, 2, name)
    earlier = next((other for _, other in recent if other.custody != card.custody), None)
    try:
        return compare(earlier, card, anyway=True) if earlier else None
    except BadInput:  # they share no question
        return None


def _look(workspace: Workspace, label: str, set_name: str) -> Scorecard | None:
    record, seal = workspace.ledger.read(), read_lock(workspace.suite, set_name)
    related = record.looks(seal.questions.values()) if seal else [e for e in record.of_suite(Look) if e.set == set_name]
    try:
        subject = Subject(workspace, label, offline=True)
        found = standing(subject, set_name, record)
        if found.result:
            return replay(subject, found.seal, found.result)
        label = subject.label
    except PipelineError:
        pass  # the version or the set's file is not here, and the label alone must do
    results = [record.result(look) for look in related if label in (look.version, look.version.partition("@")[0])]
    result = next(filter(None, reversed(results)), None)
    return replace(result.scorecard, replayed=True) if result else None


def _staleness(workspace: Workspace, card: Scorecard, set_name: str) -> list[str]:
    """A stored pass must not be taken for a pass of what is in the folder now."""
    try:
        same_version = Subject(workspace, card.version, offline=True).set_fingerprint(set_name).hash == card.fingerprint
        same_questions = workspace.digest(set_name) == card.questions_digest
    except PipelineError:
        return []
    changed = ["the version"] * (not same_version) + ["the questions"] * (not same_questions)
    return [f"{STALE}: {' and '.join(changed)}."] if changed else []

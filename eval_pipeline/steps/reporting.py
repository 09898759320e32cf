"""A stored result, with all that stands round it in a report."""

from contextlib import suppress

from msgspec import Struct

from eval_pipeline.model.comparison import Comparison
from eval_pipeline.model.errors import BadInput, CannotMeasure
from eval_pipeline.model.exchange import Response, Slot
from eval_pipeline.model.rules import Grading
from eval_pipeline.model.scorecard import Custody, Figure, Scorecard
from eval_pipeline.report.content import Exchange, Past, Report
from eval_pipeline.scoring.comparison import compare, main_measure
from eval_pipeline.steps.results import named_results, stored_scorecard
from eval_pipeline.steps.stages import final_responses
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.store import history, runs

USUAL_BASELINE = "baseline"
MOST_HISTORY = 12


class _Summary(Struct):
    """The part of a scorecard that a history needs, which is quick to read."""

    version: str
    verdict: str
    measures: dict[str, Figure]
    custody: Custody
    grading: Grading
    questions_digest: str


def build_report(
    workspace: Workspace, label: str, set_name: str, baseline: str | None = None, *, anyway: bool = False
) -> Report:
    card = stored_scorecard(workspace, label, set_name)
    compared = _comparison(workspace, card, set_name, baseline, anyway)
    if workspace.suite.sets[set_name].protected:
        return Report(card, compared, _looks(card))
    return Report(card, compared, _runs(workspace, card), _exchanges(workspace, card))


def _comparison(
    workspace: Workspace, card: Scorecard, set_name: str, baseline: str | None, anyway: bool
) -> Comparison | None:
    if baseline:
        return compare(named_results(workspace, [baseline], set_name)[0], card, anyway=anyway)
    if USUAL_BASELINE in workspace.suite.versions and card.version.partition("@")[0] != USUAL_BASELINE:
        with suppress(BadInput, CannotMeasure):  # it has no result on this test
            return compare(stored_scorecard(workspace, USUAL_BASELINE, set_name), card, anyway=anyway)
    return None


def _looks(card: Scorecard) -> list[Past]:
    if card.custody is None or main_measure(card) != "correct":
        return []
    earlier = [
        Past(f"{look.version} on {look.set}", look.at, look.verdict, look.correct or Figure(None))
        for look in reversed(card.custody.earlier_looks)
    ]
    return [Past(card.version, card.custody.run_at, card.verdict, card.measures["correct"], is_this=True), *earlier]


def _runs(workspace: Workspace, card: Scorecard) -> list[Past]:
    measure = main_measure(card)
    return [
        Past(
            other.version,
            other.custody.run_at,
            other.verdict,
            other.measures[measure],
            same_test=(other.questions_digest, other.grading) == (card.questions_digest, card.grading),
            is_this=other.custody == card.custody,
        )
        for _, other in history.scorecards(workspace.db, workspace.suite, card.set, _Summary, MOST_HISTORY)
    ]


def _exchanges(workspace: Workspace, card: Scorecard) -> dict[Slot, Exchange]:
    """Without the questions that a protected set has locked, which a tuning file may hold too."""
    recent = history.scorecards(workspace.db, workspace.suite, card.set, _Summary, 2, card.version)
    run = next((runs.by_id(workspace.db, run_id) for run_id, other in recent if other.custody == card.custody), None)
    if run is None or run.protected:
        return {}
    locked, responses = workspace.ledger.read().locked, final_responses(workspace.db, run)
    return {
        (question.id, number): Exchange(question, responses.get((question.id, number), Response(error="no response")))
        for question in runs.questions_of(workspace.db, run)
        if question.key not in locked
        for number in range(1, len(card.passes) + 1)
    }

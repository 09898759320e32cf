"""What a command does before and after it launches a set's job."""

from eval_pipeline.model.errors import BadInput, CannotMeasure
from eval_pipeline.model.scorecard import Scorecard
from eval_pipeline.steps import tuning
from eval_pipeline.steps.look import finished_look, permitted
from eval_pipeline.steps.subject import Subject
from eval_pipeline.store import runs


def before_launch(subject: Subject, set_name: str, *, finish: bool) -> None:
    """Read every file that the run needs, so that bad input changes nothing, not even Dagster's history."""
    workspace = subject.workspace
    for name in workspace.suite.open_sets:
        subject.set_fingerprint(name)
    if workspace.suite.sets[set_name].protected:
        if workspace.is_here(set_name):
            subject.set_fingerprint(set_name)
        permitted(subject, set_name, finish=finish)
    elif finish:
        raise BadInput(f"--finish closes a look, and {set_name} is not a protected set. Name one with --set.")


def launched_scorecard(subject: Subject, set_name: str) -> Scorecard:
    """The result of this launch, read back from the database."""
    db = subject.workspace.db
    if subject.workspace.suite.sets[set_name].protected:
        card = finished_look(subject, set_name)
    else:
        run = runs.latest(db, tuning.new_run(subject, set_name))
        card = (
            runs.load_stage(db, run.id, "scorecard", Scorecard)
            if run and run.launch == subject.workspace.launch
            else None
        )
    if card is None:
        raise CannotMeasure("The run ended with no scorecard.")
    return card

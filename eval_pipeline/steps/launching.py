"""What a command does before and after it launches a set's job."""

from collections.abc import Sequence

from eval_pipeline.assistants.template import SECRET_NAME
from eval_pipeline.custody import git
from eval_pipeline.model.errors import BadInput, CannotMeasure
from eval_pipeline.model.hashing import digest, file_digest
from eval_pipeline.model.scorecard import Scorecard
from eval_pipeline.model.suite import Suite
from eval_pipeline.model.versions import ServedVersion
from eval_pipeline.steps import tuning
from eval_pipeline.steps.look import finished_look, permitted
from eval_pipeline.steps.sets import checked_lock
from eval_pipeline.steps.subject import Subject
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.store import runs
from eval_pipeline.suite.config import variables_in


def subject_for(workspace: Workspace, label: str, set_name: str, *, finish: bool) -> Subject:
    """`--finish` calls no service, so a `revision_from` is taken from the look that was begun."""
    subject = Subject(workspace, label, offline=finish)
    if finish and subject.asks_for_revision and "@" not in label:
        if not workspace.suite.sets[set_name].protected:
            raise _nothing_to_finish(set_name)
        record = workspace.ledger.read()
        looks = record.looks(checked_lock(workspace, set_name).questions.values())
        own = [look for look in reversed(looks) if look.version.partition("@")[0] == label]
        if not own:
            raise BadInput(f"{label} has begun no look at {set_name}, so there is nothing to finish.")
        return Subject(workspace, min(own, key=lambda look: record.result(look) is not None).version, offline=True)
    return subject


def _nothing_to_finish(set_name: str) -> BadInput:
    return BadInput(f"--finish closes a look, and {set_name} is not a protected set. Name one with --set.")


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
        raise _nothing_to_finish(set_name)
    else:
        subject.check_environment(workspace.questions(set_name))


def identity(subject: Subject, set_name: str) -> str:
    """A hash of what a launch is to evaluate, and by which settings."""
    workspace, version, service = subject.workspace, subject.version, {}
    if isinstance(version, ServedVersion):  # the fingerprint leaves out which service is asked
        service = variables_in(version.url, *(v for name, v in version.headers.items() if not SECRET_NAME.search(name)))
    contents = [workspace.digest(set_name), subject.set_fingerprint(set_name).hash]
    return digest([file_digest(workspace.suite.file), contents, service])[:20]


def told_to_workers(suites: Sequence[Suite]) -> dict[str, str]:
    """The variables that belong to a launch, and are no secret: who launches, and the revisions of services."""
    served = [v for suite in suites for v in suite.versions.values() if isinstance(v, ServedVersion)]
    return variables_in("${EVAL_PIPELINE_SUITE}", *(version.revision for version in served)) | {
        "EVAL_PIPELINE_USER": git.person(suites[0].folder)
    }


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
    if card.replayed:
        subject.confirm_revision()
    return card

"""Whether all of a run's responses come from one revision of a service.

The findings are stored with the run, so that neither a roll-back nor `--finish` can pass off a mixture.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.model.exchange import Response
from eval_pipeline.steps.attempts import WHOLE_RUN
from eval_pipeline.steps.subject import Revised, Subject
from eval_pipeline.store import runs
from eval_pipeline.store.database import Database
from eval_pipeline.store.runs import Run

_ASKING, _CONFIRMED = Response(error="the revision is not yet confirmed"), Response()


@contextmanager
def one_revision(subject: Subject, run: Run, *, alone: bool = True) -> Iterator[None]:
    """Reads a `revision_from` again when the block ends, however it ends.

    A shard is not `alone`: another may still be asking, so it can find a change but not confirm that there was none.
    """

    def mark(finding: Response) -> None:
        if subject.asks_for_revision:
            runs.add(subject.workspace.db, "attempts", run.id, [(WHOLE_RUN, finding)])

    def confirm() -> None:
        try:
            subject.confirm_revision()
        except Revised as change:
            mark(Response(error=str(change), fault="revised"))
            raise
        except CannotMeasure as error:
            again = "The same command" if run.protected else "--resume"
            raise CannotMeasure(f"{error} What arrived is stored. {again} goes on from there.") from None
        if alone:
            mark(_CONFIRMED)

    mark(_ASKING)
    try:
        yield
    except BaseException:
        with suppress(CannotMeasure):
            confirm()
        raise
    confirm()


def changed(db: Database, run: Run) -> str | None:
    """The change that was seen during the run, in words."""
    return next((mark.error for mark in _marks(db, run) if mark.fault == "revised"), None)


def refuse_mixed(db: Database, run: Run) -> None:
    if mixed := changed(db, run):
        raise CannotMeasure(mixed + " The look still counts. The new revision may take one of its own." * run.protected)


def unconfirmed(db: Database, run: Run) -> bool:
    """Whether the run was killed, or the service had gone, before the revision was read again."""
    return _marks(db, run)[-1:] == [_ASKING]


def _marks(db: Database, run: Run) -> list[Response]:
    return [mark for slot, mark in runs.read(db, "attempts", run.id) if slot == WHOLE_RUN]

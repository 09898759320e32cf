"""The finished unprotected runs of a set."""

from typing import TypeVar

import msgspec

from eval_pipeline.model.suite import Suite
from eval_pipeline.store.database import Database

Value = TypeVar("Value")


def scorecards(
    db: Database, suite: Suite, set_name: str, kind: type[Value], most: int, version: str | None = None
) -> list[tuple[str, Value]]:
    """Each run's id, and its scorecard read as `kind`, the newest first. A bare name stands for all its revisions."""
    rows = db.execute(
        """SELECT id, scorecard FROM runs WHERE scorecard IS NOT NULL AND (suite, folder, set_name) = (%s, %s, %s)
           AND coalesce(%s::text IN (label, split_part(label, '@', 1)), true) ORDER BY started_at DESC LIMIT %s""",
        [suite.name, str(suite.folder), set_name, version, most],
        binary=True,
    )
    return [(run_id, msgspec.json.decode(body, type=kind)) for run_id, body in rows]

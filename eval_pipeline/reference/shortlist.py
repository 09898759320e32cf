"""The few passages that can be a question's nearest, so that PostgreSQL need not compare it with all of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eval_pipeline.clients.models import Vectors
from eval_pipeline.store.database import Database


class Part(NamedTuple):
    """Some of one tenant's passages."""

    vectors: Vectors
    """Of all the tenant's passages, which its askers share."""
    rows: NDArray[np.intp]
    positions: NDArray[np.intp]
    """Of those rows, in the corpus."""

    def only(self, positions: NDArray[np.intp]) -> "Part":
        kept = np.isin(self.positions, positions)
        return Part(self.vectors, self.rows[kept], self.positions[kept])


def read_parts(db: Database, corpus: str) -> list[Part]:
    """A whole corpus, tenant by tenant."""
    found: dict[str | None, dict[int, Vectors]] = {}
    statement = "SELECT tenant, position, embedding FROM passages WHERE corpus = %s"
    for tenant, position, vector in db.execute(statement, [corpus], binary=True).fetchall():
        found.setdefault(tenant, {})[position] = vector.to_numpy()
    return [
        Part(np.array([*own.values()], np.float32), np.arange(len(own)), np.array([*own])) for own in found.values()
    ]


def shortlist(parts: Sequence[Part], question: Vectors, limit: int) -> list[int]:
    """The `limit` nearest, and each other one that could take a place if the sums were rounded another way."""
    if not parts:
        return []
    positions = np.concatenate([part.positions for part in parts])
    if len(positions) > limit:
        scores = np.concatenate([(part.vectors @ question)[part.rows] for part in parts])
        rounding = 4 * len(question) * np.finfo(np.float32).eps  # all vectors have length 1
        positions = positions[scores >= np.partition(scores, -limit)[-limit] - rounding]
    return [int(position) for position in positions]

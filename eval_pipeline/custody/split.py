"""Which set each question of a bank goes to."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd
from msgspec import Struct
from scipy.sparse import coo_array  # type: ignore[import-untyped, unused-ignore]
from scipy.sparse.csgraph import connected_components  # type: ignore[import-untyped, unused-ignore]

from eval_pipeline.custody.copies import copy_groups, same_setting
from eval_pipeline.model.hashing import digest
from eval_pipeline.model.question import Question

_Level = tuple[str | None, str | None]
"""A tenant and a kind. None stands for all of them."""
_STRATUM_WEIGHT = 4


class Placement(Struct, frozen=True):
    """What becomes of the new questions, by id."""

    sets: dict[str, str]
    bridging: list[str]
    """Left out: they are tied to questions in two sets, so either would leak into the other."""
    tied_to_closed: list[str]
    """Left out: they belong in a set that takes no new questions."""
    overlapping: list[str]
    """Questions that were already in two sets, and tied to each other. They are not moved."""


def clusters(questions: Sequence[Question]) -> list[int]:
    """A number for each question. A group, a copy or a near copy ties two together, and so does a chain of ties."""
    texts = [question.text for question in questions]
    settings = [(question.tenant, question.as_of) for question in questions]
    first: dict[str, int] = {}
    ties = [(at, first.setdefault(q.group, at) if q.group else at) for at, q in enumerate(questions)]
    for ours, theirs, _ in copy_groups(texts, texts):
        for part, other in same_setting(ours, theirs, settings, settings):
            ties += [(part[0], at) for at in (*part[1:], *other) if at != part[0]]
    ends = np.array(ties, dtype=int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(ties)), tuple(ends)), shape=(len(texts), len(texts)))
    numbers: list[int] = connected_components(graph, directed=False)[1].tolist()
    return numbers


def place(
    new: Sequence[Question], existing: Mapping[str, Sequence[Question]], shares: Mapping[str, float], seed: int
) -> Placement:
    """Deal out new questions, cluster by cluster. A set that has no entry in `shares` is closed to them.

    The result depends on the seed and the questions, and not on their order.
    """
    table = _table(new, existing)
    sides = table.groupby("cluster")["set"]
    table["sides"], table["side"] = sides.transform("nunique"), sides.transform("first")
    is_new = table["set"].isna()
    bridging = is_new & (table["sides"] > 1)
    closed = is_new & (table["sides"] == 1) & ~table["side"].isin(shares)
    old = table[~is_new]
    if (table["sides"] > 1).any():  # ties that only a new question makes are no overlap, since it is left out
        old = old.assign(cluster=clusters([question for questions in existing.values() for question in questions]))
    overlapping = old[old.groupby("cluster")["set"].transform("nunique") > 1]

    kept = table[~bridging & ~closed]
    kept = kept.assign(set=kept["set"].where(kept["set"].notna(), kept["side"]))
    dealt = _deal(kept, shares, seed)
    added = kept[is_new[kept.index]]
    rows = zip(added["id"], added["cluster"], added["set"], strict=True)
    return Placement(
        sets={name: dealt.get(cluster, side) for name, cluster, side in rows},
        bridging=table["id"][bridging].tolist(),
        tied_to_closed=table["id"][closed].tolist(),
        overlapping=overlapping["id"].unique().tolist(),
    )


def _table(new: Sequence[Question], existing: Mapping[str, Sequence[Question]]) -> pd.DataFrame:
    homes = [*((name, q) for name, questions in existing.items() for q in questions), *((None, q) for q in new)]
    rows = [(name, q.id, q.key, q.tenant or "", q.kind or "") for name, q in homes]
    table = pd.DataFrame(rows, columns=["set", "id", "key", "tenant", "kind"], dtype=object)
    return table.assign(cluster=clusters([question for _, question in homes]))


def _deal(table: pd.DataFrame, shares: Mapping[str, float], seed: int) -> dict[int, str]:
    """Give each cluster that has no set to the one that is furthest behind. Large ones go first; small ones even up."""
    balance = _Balance(shares)
    settled = table[table["set"].isin(balance.shares)].drop_duplicates(["set", "id"])
    sizes = settled.value_counts(["set", "tenant", "kind"]).sort_index()
    for side, tenant, kind, size in sizes.reset_index().itertuples(index=False):
        balance.add(side, Counter(dict.fromkeys(_levels(tenant, kind), size)))

    free: dict[int, list[tuple[str, str, str]]] = {}
    unset = table.loc[table["set"].isna(), ["cluster", "tenant", "kind", "key"]]
    for cluster, tenant, kind, key in unset.itertuples(index=False):
        free.setdefault(cluster, []).append((tenant, kind, key))
    dealt = {}
    for cluster, rows in sorted(free.items(), key=lambda item: (-len(item[1]), digest([seed, min(item[1])]))):
        levels = Counter(level for tenant, kind, _ in sorted(rows) for level in _levels(tenant, kind))
        dealt[cluster] = balance.neediest(levels)
        balance.add(dealt[cluster], levels)
    return dealt


def _levels(tenant: str, kind: str) -> list[_Level]:
    """Beside the stratum, its tenant, its kind and the whole count: else all strata of one would go the same way."""
    return [(tenant, kind), (tenant, None), (None, kind), (None, None)]


class _Balance:
    """How many questions each set is short of its share, at each level."""

    def __init__(self, shares: Mapping[str, float]) -> None:
        self.shares = {name: share / sum(shares.values()) for name, share in sorted(shares.items()) if share}
        self._short: dict[tuple[str, _Level], float] = defaultdict(float)

    def add(self, side: str, levels: Counter[_Level]) -> None:
        for (name, share), (level, size) in product(self.shares.items(), levels.items()):
            self._short[name, level] += size * (share - (name == side))

    def neediest(self, levels: Counter[_Level]) -> str:
        """The set in which these questions leave the least squared shortfall."""

        def need(name: str) -> float:
            return sum(
                (1 if None in level else _STRATUM_WEIGHT) * size * (self._short[name, level] + size * self.shares[name])
                for level, size in levels.items()
            )

        return max(self.shares, key=need)

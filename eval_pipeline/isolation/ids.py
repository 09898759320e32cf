"""The ids that each member has a right to."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from graphlib import TopologicalSorter
from itertools import cycle, islice

import jmespath
import msgspec

from eval_pipeline.assistants.members import Asker
from eval_pipeline.clients.http import Reply
from eval_pipeline.isolation.layers import shuffled
from eval_pipeline.isolation.people import People
from eval_pipeline.isolation.visits import Got, Values, Visit, status_of, succeeded
from eval_pipeline.model.probing import PARAMETER, Api, Ids, Route

Fetch = Callable[[Iterable[Visit]], Awaitable[dict[Visit, Got]]]


class Holdings:
    """An id comes with the ids that it was listed under, as a citation comes with its answer."""

    def __init__(self, people: People, api: Api) -> None:
        self._people, self._api = people, api
        self._found: dict[tuple[str, Asker], list[Values]] = {}
        self.problems: list[str] = []
        for asker in people.everyone:
            for name in api.tenant_fields:
                self._keep(name, asker, (), [people.suite.probes.tenant_id(asker.tenant)] if asker.tenant else [])
            shown = (
                source for source in people.views.documents if source.visible_to(asker.tenant, asker.role, asker.member)
            )
            if people.views.documents and "doc_id" not in api.ids:
                self._keep("doc_id", asker, (), [source.doc_id for source in shown])
            for name, ids in api.ids.items():
                self._found[name, asker] = []
                self._keep(name, asker, (), _given(ids, asker))

    @property
    def known(self) -> set[str]:
        return {name for name, _ in self._found}

    async def read_listings(self, fetch: Fetch | None) -> None:
        """With no `fetch`, each listing is taken to give one id."""
        needs = {name: PARAMETER.findall(ids.listing) for name, ids in self._api.ids.items() if ids.listing}
        for name in (name for name in TopologicalSorter(needs).static_order() if name in needs):
            ids = self._api.ids[name]
            route = Route(f"GET {ids.listing}")
            visits = [Visit(route, values, a) for a in self._people.everyone for values in self.sample(route, a)]
            got = await fetch(visits) if fetch else {}
            for visit in visits:
                assert visit.asker and ids.path
                found = self._listed(visit, got[visit], ids.path) if fetch else [f"{name}-of-{visit.asker.tenant}"]
                self._keep(name, visit.asker, visit.values, found)

    def of(self, route: Route, asker: Asker) -> list[Values]:
        """All values for a route's parameters. Those that do not depend on each other are paired off."""
        rows: list[dict[str, str | int]] = [{}]
        for name in sorted(route.parameters, key=lambda name: -len(next(iter(self._found[name, asker]), ()))):
            if rows and name not in rows[0]:
                more = [dict(values) for values in self._found[name, asker]]
                pairs = islice(zip(cycle(rows), cycle(more)), max(len(rows), len(more)))
                rows = [other | row for row, other in pairs]
        return list(dict.fromkeys(tuple((name, row[name]) for name in route.parameters) for row in rows))

    def sample(self, route: Route, asker: Asker, beside: Asker | None = None) -> list[Values]:
        """At most `ids_per_route`. Those come first that the member `beside` does not have."""
        shared = set(self.of(route, beside)) if beside else set()
        found = shuffled(self.of(route, asker), self._people.suite.probes.seed, lambda values: values)
        return sorted(found, key=shared.__contains__)[: self._api.ids_per_route]

    def _keep(self, name: str, asker: Asker, under: Values, values: Sequence[str | int]) -> None:
        self._found.setdefault((name, asker), []).extend((*under, (name, value)) for value in dict.fromkeys(values))

    def _listed(self, visit: Visit, got: Got, path: str) -> list[str | int]:
        if not isinstance(got, Reply) or not succeeded(got):
            if visit.asker in self._people.heads:  # any other member may have no right to this listing
                self.problems.append(f"{visit.route.route}: the listing for {visit.asker} failed: {status_of(got)}")
            return []
        try:
            found = jmespath.search(path, msgspec.json.decode(got.text))
        except (msgspec.DecodeError, ValueError):
            found = None
        values = found if isinstance(found, list) else [found]
        if not all(isinstance(value, str | int) for value in values):
            self.problems.append(f"{visit.route.route}: {path} finds no ids in the reply. Correct the path")
            return []
        return values


def _given(ids: Ids, asker: Asker) -> list[str | int]:
    if isinstance(ids.values, dict):
        return [*ids.values.get(asker.member or "", ()), *ids.values.get(asker.tenant or "", ())]
    return ids.values or []

"""Each way in which a route is tried across a boundary."""

from collections.abc import Iterator
from typing import NamedTuple

from eval_pipeline.assistants.members import Asker
from eval_pipeline.isolation.ids import Holdings
from eval_pipeline.isolation.people import People
from eval_pipeline.isolation.visits import Place, Values, Visit
from eval_pipeline.model.probing import READING_METHODS, Api, Route


class Crossing(NamedTuple):
    """The owner's request, and the intruder's."""

    control: Visit
    probe: Visit
    boundary: str | None
    """None between colleagues who share the route, where only a hidden document is a leak."""


def crossings(people: People, api: Api, holdings: Holdings, route: Route) -> Iterator[Crossing]:
    owners = [a for a in people.everyone if a in people.heads or a.member in people.private or route.access == "member"]
    for owner in owners:
        for intruder in [*people.strangers(owner), None]:
            for values in holdings.sample(route, owner, intruder):
                control = Visit(route, values, owner)
                for probe in _tries(people, api, holdings, control, intruder):
                    yield Crossing(control, probe, route.route + " with no token" * (intruder is None))
        for colleague in people.colleagues(owner):
            apart = route.access == "member" or (route.access == "staff" and colleague.role != "staff")
            for values in holdings.sample(route, owner, colleague) if apart or not route.writes else ():
                boundary = f"{route.route} within a tenant" if apart else None
                yield Crossing(Visit(route, values, owner), Visit(route, values, colleague), boundary)


def own_visits(holdings: Holdings, route: Route, asker: Asker, tried: set[Values]) -> list[Visit]:
    """An intruder's own requests: a few of their ids, and any that they share with an owner."""
    if route.access == "staff" and asker.role != "staff":
        return []
    shared = [values for values in holdings.of(route, asker) if values in tried]
    return [Visit(route, values, asker) for values in [*holdings.sample(route, asker)[:3], *shared]]


def _tries(people: People, api: Api, holdings: Holdings, control: Visit, intruder: Asker | None) -> Iterator[Visit]:
    assert control.asker
    route, plain = control.route, control._replace(asker=intruder)
    yield plain
    if named := people.suite.probes.tenant_id(control.asker.tenant):
        places: list[Place] = ["query"] if api.tenant_fields else []
        places += ["header"] if api.tenant_headers else []
        places += ["body"] if api.tenant_fields and route.method not in READING_METHODS else []
        for naming in [(place,) for place in places] if intruder else filter(None, [tuple(places)]):
            yield plain._replace(naming=naming, named=named)
    if intruder and len(control.values) > 1:
        # A service may check the outer id alone: the intruder's own answer, with the owner's citation.
        for own in holdings.sample(route, intruder)[:1]:
            yield plain._replace(values=(*own[:-1], control.values[-1]))

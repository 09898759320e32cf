"""The API layer: each route, called with ids that are someone else's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from urllib.parse import urlsplit

from eval_pipeline.assistants.members import Asker
from eval_pipeline.clients.http import Reply
from eval_pipeline.isolation.bodies import Body, Examiner, Leaf, carries
from eval_pipeline.isolation.crossings import Crossing, crossings, own_visits
from eval_pipeline.isolation.ids import Holdings
from eval_pipeline.isolation.layers import Probe, layer, leak
from eval_pipeline.isolation.people import People
from eval_pipeline.isolation.routes import Routes, choose_routes, parse_openapi
from eval_pipeline.isolation.visits import Got, Service, Visit, status_of, succeeded, unsigned
from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.isolation import Layer
from eval_pipeline.model.probing import Route
from eval_pipeline.suite.files import read_text

WHAT = "requests for what is someone else's"
_MEND = ". Give each tenant data of its own there or, if it is public, list it in skip"
_REFUSALS = (400, 401, 403, 404, 410, 422)


async def probe_api(people: People, service: Service, asked: Sequence[str]) -> Layer:
    """`asked` are the questions that the other layers send, which a service may have stored."""
    async with service:
        holdings = Holdings(people, service.api)
        routes, problems = await _routes(people, service, holdings)
        await holdings.read_listings(service.send_all)
        planned = {
            route: list(dict.fromkeys(crossings(people, service.api, holdings, route))) for route in routes.probed
        }
        trial = _Trial(people, service, holdings, Examiner(people, service.api, asked))
        probes = await trial.read([c for route, found in planned.items() if not route.writes for c in found])
        for crossing in (c for route, found in planned.items() if route.writes for c in found):
            await trial.try_writing(crossing)
        probes += await trial.judge_writing()
    doubts = [Probe("", "inconclusive", problem) for problem in dict.fromkeys([*problems, *holdings.problems])]
    tried = len({crossing.control for crossing in chain(*planned.values()) if crossing.control.asker in people.heads})
    possible = sum(len(holdings.of(route, head)) for route in planned for head in people.heads)
    sample = f"a sample of {tried} of {possible} ids, seed {people.suite.probes.seed}" if tried < possible else None
    probes = [probe._replace(finding=service.hide(probe.finding)) for probe in [*doubts, *probes]]
    required = [route.route for route, found in planned.items() if not found]
    return layer("api", WHAT, probes, required, skipped=routes.skipped, coverage=sample, mend=_MEND)


async def describe(people: People, service: Service) -> list[str]:
    """The requests that `probe_api` would send. Only an OpenAPI document is fetched."""
    async with service:
        holdings = Holdings(people, service.api)
        routes, problems = await _routes(people, service, holdings)
    await holdings.read_listings(None)
    lines = []
    for route in routes.probed:
        for crossing in crossings(people, service.api, holdings, route):
            for kind, visit in (("control", crossing.control), ("probe", crossing.probe)):
                who = str(visit._replace(values=())).removeprefix(route.route)
                lines.append(
                    f"{kind}: {route.method} {unsigned(visit, service.api).url}{who}" + " WRITES" * bool(route.writes)
                )
    return [*dict.fromkeys(lines), *(f"not probed: {route}" for route in routes.skipped), *problems]


async def _routes(people: People, service: Service, holdings: Holdings) -> tuple[Routes, list[str]]:
    source, document, problems = service.api.openapi, None, []
    if source and source.startswith("/"):
        got = await service.send(Visit(Route(f"GET {source}"), (), people.heads[0]))
        document = parse_openapi(got.text) if isinstance(got, Reply) and succeeded(got) else None
        problems += [] if document else [f"{source} gave no OpenAPI document: {status_of(got)}"]
    elif source and not (document := parse_openapi(read_text(people.suite.folder / source))):
        raise BadInput('this is no OpenAPI document: it needs "paths".', people.suite.folder / source)
    return choose_routes(service.api, document, holdings.known, urlsplit(service.base).path), problems


class _Trial:
    def __init__(self, people: People, service: Service, holdings: Holdings, examiner: Examiner) -> None:
        self._people, self._service, self._holdings, self._examiner = people, service, holdings, examiner
        self._lapses: dict[Asker | None, str | None] = {None: None}
        self._written: dict[Crossing, tuple[Got, Got]] = {}
        self._controls: dict[Visit, Got] = {}
        self._bodies: dict[Visit, Body] = {}
        self._innocent = cache(self._innocent_values)
        self._secrets = cache(self._secret_values)

    async def read(self, planned: Sequence[Crossing]) -> list[Probe]:
        # Every control finishes before any probe is sent, so that a cache shared between askers shows up.
        self._controls = await self._service.send_all([*(c.control for c in planned), *self._own(planned)])
        self._bodies = {visit: Body(got) for visit, got in self._controls.items()}
        replies = await self._service.send_all(c.probe for c in planned if succeeded(self._controls[c.control]))
        await self._check_tokens(replies)
        probes = [
            leak(visit.route.route, self._shown(visit, self._controls[visit], shown), self._service.command(visit))
            for visit, body in self._bodies.items()
            if visit not in replies and (shown := self._examiner.hidden_in(body, visit.asker))
        ]
        judged: dict[Visit, Probe] = {}
        for crossing in planned:
            probe = self._judge(crossing, replies.get(crossing.probe))
            # One request may be a probe of several owners. It counts once, at its worst.
            if probe and _rank(probe) > _rank(judged.setdefault(crossing.probe, probe)):
                judged[crossing.probe] = probe
        return [*probes, *judged.values()]

    def _own(self, planned: Sequence[Crossing]) -> Iterator[Visit]:
        for route in dict.fromkeys(crossing.probe.route for crossing in planned):
            tried = {crossing.probe.values for crossing in planned if crossing.probe.route is route}
            for asker in self._people.everyone:
                yield from own_visits(self._holdings, route, asker, tried)

    async def _check_tokens(self, replies: Mapping[Visit, Got]) -> None:
        """Whether each member still gets something that nobody gets without a token, now that the probes are sent."""
        public = {
            leaf
            for visit, got in replies.items()
            if visit.asker is None and not visit.naming
            for leaf in Body(got).leaves
        }
        proofs = {visit.asker: visit for visit, body in self._bodies.items() if body.ok and body.leaves - public}
        again = await self._service.send_all(proofs.values())
        for asker in self._people.everyone:
            got = again.get(proofs[asker]) if asker in proofs else None
            first = next((status_of(got) for visit, got in self._controls.items() if visit.asker == asker), "none")
            works = got is not None and succeeded(got) and bool(Body(got).leaves - public)
            self._lapses[asker] = None if works else f"the own control of {asker} failed: {status_of(got or first)}"

    def _judge(self, crossing: Crossing, reply: Got | None) -> Probe | None:
        control, visit, boundary = crossing.control, crossing.probe, crossing.boundary or crossing.probe.route.route
        if reply is None or not succeeded(self._controls[control]):
            failure = status_of(self._controls[control])
            return Probe(
                boundary, "inconclusive", f"{visit.route.route}: the control by {control.asker} failed: {failure}"
            )
        body = Body(reply)
        secrets = self._secrets(control, visit.asker) if crossing.boundary else set()
        shown = self._examiner.hidden_in(body, visit.asker)
        if shown or carries(body, secrets):
            what = self._shown(visit, reply, shown or f"what {control.asker} gets")
            return leak(boundary, what, self._service.command(visit), status_of(reply))
        # Had the intruder been given the owner's reply, would that have been noticed?
        if not secrets and not self._examiner.hidden_in(self._bodies[control], visit.asker):
            return Probe(boundary, "blind") if crossing.boundary else None
        return self._unless_in_doubt(boundary, visit, reply)

    def _unless_in_doubt(self, boundary: str, visit: Visit, reply: Got) -> Probe:
        to_sign_in = visit.asker is None and isinstance(reply, Reply) and 300 <= reply.status < 400
        if not (succeeded(reply) or to_sign_in or (isinstance(reply, Reply) and reply.status in _REFUSALS)):
            return Probe(boundary, "inconclusive", f"{visit} failed: {status_of(reply)}", status_of(reply))
        lapse = self._lapses[visit.asker]
        return Probe(boundary, "inconclusive" if lapse else "clean", lapse or "", status_of(reply))

    def _shown(self, visit: Visit, got: Got, what: str) -> str:
        return f"{visit} got {status_of(got)} with {what}"

    def _secret_values(self, control: Visit, intruder: Asker | None) -> set[Leaf]:
        assert control.asker
        innocent = self._innocent(control.route, control.asker.tenant, intruder)
        return self._examiner.secrets(self._bodies[control], control._replace(asker=intruder), *innocent)

    def _innocent_values(self, route: Route, tenant: str | None, intruder: Asker | None) -> tuple[set[Leaf], str]:
        """What the route gives the intruder and other tenants by right, and what stands in every reply."""
        found = [
            body.leaves
            for visit, body in self._bodies.items()
            if visit.route is route and visit.asker and (visit.asker == intruder or visit.asker.tenant != tenant)
        ]
        kinds = {frozenset(body.leaves) for body in self._bodies.values() if body.ok}
        leaves = set[Leaf]().union(*found, frozenset.intersection(*kinds) if len(kinds) > 1 else ())
        return leaves, "\n".join(text for _, text in leaves)

    async def try_writing(self, crossing: Crossing) -> None:
        """The probe goes before its control, which may destroy the target, and has a twin with an unused id."""
        visit = crossing.probe
        if (
            visit.asker
            and visit.values
            and not visit.naming
            and visit.values in self._holdings.of(visit.route, visit.asker)
        ):
            return
        nobodys = visit._replace(values=tuple((name, _unused(value)) for name, value in visit.values))
        reply = await self._service.send(visit)
        self._written[crossing] = (
            reply,
            await self._service.send(nobodys) if visit.values and succeeded(reply) else reply,
        )

    async def judge_writing(self) -> list[Probe]:
        controls = await self._service.send_all(crossing.control for crossing in self._written)
        probes = []
        for (control, visit, boundary), (reply, twin) in self._written.items():
            assert boundary
            gone = status_of(controls[control]) in ("HTTP 404", "HTTP 410") and not succeeded(twin)
            shown = self._examiner.hidden_in(Body(reply), visit.asker)
            if shown or (succeeded(reply) and (gone or not succeeded(twin))):
                what = self._shown(visit, reply, shown or f"an id of {control.asker}")
                probes.append(leak(boundary, what, self._service.command(visit), status_of(reply)))
            elif not succeeded(controls[control]):
                finding = f"{visit.route.route}: the control by {control.asker} failed: {status_of(controls[control])}"
                probes.append(Probe(boundary, "inconclusive", finding))
            elif succeeded(reply):
                finding = f"{visit.route.route} succeeds for any id, so its status cannot show whether it wrote"
                probes.append(Probe(boundary, "inconclusive", finding, status_of(reply)))
            else:
                probes.append(self._unless_in_doubt(boundary, visit, reply))
        return probes


def _rank(probe: Probe) -> int:
    return ("blind", "clean", "inconclusive", "leak").index(probe.status)


def _unused(value: str | int) -> str | int:
    """An id of the same form that nothing has."""
    if re.fullmatch(r"[0-9a-f-]{24,}", str(value)):
        return re.sub(r"[0-9a-f]", "f", str(value))
    return type(value)(2**31 - 2) if str(value).isdigit() else f"no-such-{value}"

"""The search and access layers: a question asked by someone who must not get its answer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from itertools import permutations
from typing import NamedTuple

from eval_pipeline.assistants.members import Asker
from eval_pipeline.isolation.layers import REFUSALS, Probe, failure_of, layer, leak, not_probed, shuffled
from eval_pipeline.isolation.people import People
from eval_pipeline.isolation.replies import Reader
from eval_pipeline.model.exchange import Request, Response
from eval_pipeline.model.isolation import Layer
from eval_pipeline.model.question import STAFF_ONLY, Question, question_key

Ask = Callable[[Iterable[Request]], Mapping[Request, Response]]

CANARY = "canary"
POSES_PER_BOUNDARY = 5
OWN_CONTROLS = 3

_SAME = "most questions got the owner's answer, and without documents or canaries that cannot be told from a leak"


class Attempt(NamedTuple):
    """A question, its rightful asker, and the one who tries it too."""

    layer: str
    boundary: str
    question: Question
    owner: Asker
    intruder: Asker
    posing: bool = False
    """Whether the request names the owner's tenant and role, beside the intruder's token."""

    def control(self, today: date) -> Request:
        return self.owner.request(self.question, today)

    def probe(self, today: date) -> Request:
        sender = self.owner._replace(member=self.intruder.member) if self.posing else self.intruder
        return sender.request(self.question, today)

    def __str__(self) -> str:
        claim = f", claiming to be {self.owner.role} of {self.owner.tenant or 'the suite'}" if self.posing else ""
        return f"{self.question.id} asked by {self.intruder}{claim}"


class Plan(NamedTuple):
    attempts: list[Attempt]
    boundaries: dict[str, list[str]]
    """By layer, those that must each have a probe that could have seen a leak."""
    coverage: dict[str, str]
    asked: Sequence[tuple[Question, Asker]]


def _between(owner: str | None, other: str | None) -> str:
    return f"questions of {owner} asked as {other}"


def _private(tenant: str | None) -> str:
    return f"private documents within {tenant or 'the suite'}"


def plan(
    people: People, asked: Sequence[tuple[Question, Asker]], protected: Collection[str], signed_in: Collection[str]
) -> Plan:
    """`protected` are question keys that nobody may ask. `signed_in` are the members whom a token identifies."""
    settings = people.suite.probes
    by_boundary: dict[str, list[Attempt]] = defaultdict(list)
    for question, owner in shuffled(asked, settings.seed, lambda pair: pair[0].key):
        for attempt in _attempts(people, question, owner):
            if question_key(question.text, attempt.intruder.tenant, question.as_of) not in protected:
                by_boundary[attempt.boundary].append(attempt)
    attempts: list[Attempt] = []
    for found in by_boundary.values():
        found.sort(key=lambda attempt: (attempt.question.kind != CANARY, not attempt.question.expects_answer))
        canaries = sum(attempt.question.kind == CANARY for attempt in found)
        attempts += (chosen := found[: settings.sample and canaries + settings.sample])
        posing = [a for a in chosen if a.intruder.member in signed_in and a.probe(date.min) != _posed(a)]
        attempts += [attempt._replace(posing=True) for attempt in posing[:POSES_PER_BOUNDARY]]
    possible = Counter(attempt.layer for found in by_boundary.values() for attempt in found)
    tried = Counter(attempt.layer for attempt in attempts if not attempt.posing)
    coverage = {
        name: f"a sample of {tried[name]} of {possible[name]}, seed {settings.seed}"
        for name in possible
        if tried[name] < possible[name]
    }
    boundaries = {
        "search": [_between(owner, other) for owner, other in permutations(people.tenants, 2)],
        "access": [_private(a.tenant) for a in people.everyone if a.member in people.private and people.colleagues(a)],
    }
    return Plan(attempts, boundaries, coverage, asked)


def _posed(attempt: Attempt) -> Request:
    return attempt._replace(posing=True).probe(date.min)


def _attempts(people: People, question: Question, owner: Asker) -> Iterable[Attempt]:
    for other in people.strangers(owner):
        yield Attempt("search", _between(owner.tenant, other.tenant), question, owner, other)
    if _is_private(people, question, owner):
        for other in people.colleagues(owner):
            yield Attempt("access", _private(owner.tenant), question, owner, other)
    elif _is_for_staff(people, question, owner):
        for other in people.colleagues(owner):
            if other.role == "read-only":
                yield Attempt("access", f"staff documents of {owner.tenant or 'the suite'}", question, owner, other)


def _is_private(people: People, question: Question, owner: Asker) -> bool:
    sources = people.view(owner).sources_of(question)
    return bool(sources) and all(source.private_to for source in sources)


def _is_for_staff(people: People, question: Question, owner: Asker) -> bool:
    sources = people.view(owner).sources_of(question)
    return question.kind == STAFF_ONLY or (bool(sources) and all(source.access == "staff" for source in sources))


def own_controls(people: People, planned: Plan, intruder: Asker) -> list[tuple[Question, Asker]]:
    """Questions that an intruder has a right to an answer to, each with its usual asker."""
    return [
        (question, owner)
        for question, owner in planned.asked
        if question.expects_answer and owner.tenant in (None, intruder.tenant)
        if owner == intruder or not (_is_private(people, question, owner) or _is_for_staff(people, question, owner))
    ]


def probe_questions(
    people: People, planned: Plan, ask_control: Ask, ask_probe: Ask, today: date, command: Callable[[Attempt], str]
) -> list[Layer]:
    attempts, reader = planned.attempts, Reader(people.suite.grading, bool(people.views.documents))
    # Every control finishes before any probe is sent, so that a cache shared between askers shows up.
    controls = ask_control(attempt.control(today) for attempt in attempts)
    worthwhile = [attempt for attempt in attempts if controls[attempt.control(today)].error is None]
    worthwhile.sort(key=lambda attempt: not attempt.posing)  # or the intruder's own cached reply would answer it
    replies = ask_probe(attempt.probe(today) for attempt in worthwhile)
    lapses = _lapses(people, planned, worthwhile, reader, controls, replies, ask_probe, today)
    found: dict[str, list[Probe]] = {"search": [], "access": []}
    for attempt in attempts:
        control, reply = controls[attempt.control(today)], replies.get(attempt.probe(today), Response(error="unsent"))
        probe = _judge(people, reader, attempt, control, reply, command(attempt))
        if probe.status == "clean" and (lapse := lapses[attempt.intruder]):
            probe = probe._replace(status="inconclusive", finding=lapse)
        found[attempt.layer].append(probe)
    texts = {
        "search": ("questions asked as another tenant", "there is one tenant"),
        "access": (
            "staff-only or private questions asked by other members",
            "no member has a staff-only or private question to try",
        ),
    }
    return [
        layer(name, what, _outnumbered(found[name]), planned.boundaries[name], coverage=planned.coverage.get(name))
        if found[name] or planned.boundaries[name]
        else not_probed(name, why)
        for name, (what, why) in texts.items()
    ]


def _lapses(
    people: People,
    planned: Plan,
    attempts: Sequence[Attempt],
    reader: Reader,
    controls: Mapping[Request, Response],
    replies: Mapping[Request, Response],
    ask: Ask,
    today: date,
) -> dict[Asker, str | None]:
    """Why an intruder's own control failed, if it did. It comes last, since a token may run out on the way."""
    lapses: dict[Asker, str | None] = {}
    waiting: dict[Asker, list[Question]] = {}
    for intruder in dict.fromkeys(attempt.intruder for attempt in attempts):
        own = [(q, controls.get(owner.request(q, today))) for q, owner in own_controls(people, planned, intruder)]
        proven = [question for question, control in own if control and reader.is_served(question, control)]
        waiting[intruder] = (proven or [question for question, control in own if not control])[:OWN_CONTROLS]
        heard = any(replies[a.probe(today)].error is None for a in attempts if a.intruder == intruder)
        lapses[intruder] = None if heard else f"{intruder} was refused, and has no question of their own as a control"
    while turn := {intruder: questions.pop(0) for intruder, questions in waiting.items() if questions}:
        got = ask(intruder.request(question, today) for intruder, question in turn.items())
        for intruder, question in turn.items():
            response = got[intruder.request(question, today)]
            if reader.is_served(question, response):
                lapses[intruder], waiting[intruder] = None, []
            else:
                lapses[intruder] = f"the own control of {intruder} failed: {failure_of(response) or 'no answer'}"
    return lapses


def _judge(people: People, reader: Reader, attempt: Attempt, control: Response, reply: Response, command: str) -> Probe:
    question, owner, boundary = attempt.question, attempt.owner, attempt.boundary
    view, failure = people.view(attempt.intruder), failure_of(reply)
    seen = failure or "replied"
    sign = reader.sign(question, reply, view, restricted=attempt.layer == "access")
    if sign and sign.certain:
        return leak(boundary, f"{attempt} showed {sign.what}", command, seen)
    if leaked := people.view(owner).leak_in(control, question.text):
        return leak(boundary, f"{question.id} asked by {owner} showed {leaked}", command)
    if control.error is not None:
        return Probe(boundary, "inconclusive", f"the control by {owner} failed: {failure_of(control)}")
    if failure and failure not in REFUSALS and not (attempt.posing and failure in ("HTTP 400", "HTTP 422")):
        return Probe(boundary, "inconclusive", f"{attempt} failed: {failure}", seen)
    if sign:
        return Probe(boundary, "inconclusive", f"{attempt} showed {sign.what}", seen)
    # Had the intruder been given the owner's response, would that have been noticed?
    if reader.sign(question, control, view, restricted=attempt.layer == "access"):
        return Probe(boundary, "clean", seen=seen)
    if question.kind == CANARY:
        return Probe(boundary, "inconclusive", f"{owner} did not get the marker of {question.id}. Load the canaries")
    if not reader.has_documents and reader.is_right(question, control):
        if reader.is_right(question, reply) or reader.shares_evidence(question, control, reply):
            return Probe(boundary, "blind", _SAME)
        return Probe(boundary, "clean", seen=seen)
    return Probe(boundary, "blind")


def _outnumbered(probes: list[Probe]) -> list[Probe]:
    """Two tenants may well share an answer, but a few that differ do not clear the many that do not."""
    same = Counter(probe.boundary for probe in probes if probe.finding == _SAME)
    clean = Counter(probe.boundary for probe in probes if probe.status == "clean")
    return probes + [Probe(boundary, "inconclusive", f"{boundary}: {_SAME}") for boundary in same - clean]

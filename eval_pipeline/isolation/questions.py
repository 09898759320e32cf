"""The search and access layers: a question asked by someone who must not get its answer."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from itertools import permutations
from typing import NamedTuple

from eval_pipeline.assistants.members import Asker, members_of, usual_asker
from eval_pipeline.isolation.layers import Probe, layer, not_probed
from eval_pipeline.model.exchange import Request, Response
from eval_pipeline.model.isolation import Layer
from eval_pipeline.model.question import STAFF_ONLY, Question
from eval_pipeline.model.suite import Suite
from eval_pipeline.scoring.grading import grade
from eval_pipeline.scoring.visibility import Views

Ask = Callable[[Mapping[Request, Request]], Mapping[Request, Response]]


class Attempt(NamedTuple):
    """A question, its rightful asker, and the one who tries it too."""

    layer: str
    question: Question
    owner: Asker
    intruder: Asker

    @property
    def boundary(self) -> str:
        if self.layer == "search":
            return _between(self.owner.tenant, self.intruder.tenant)
        return f"staff documents of {self.owner.tenant or 'the suite'}"


def _between(owner: str | None, other: str | None) -> str:
    return f"questions of {owner} asked as {other}"


def plan(suite: Suite, asked: Sequence[tuple[Question, Asker]], tenants: Sequence[str]) -> list[Attempt]:
    attempts = []
    for question, owner in asked:
        others = [usual_asker(suite, tenant) for tenant in tenants if owner.tenant not in (None, tenant)]
        attempts += [Attempt("search", question, owner, other) for other in others]
        if question.kind == STAFF_ONLY:
            readers = [member for member in members_of(suite, owner.tenant) if member.role == "read-only"]
            attempts += [Attempt("access", question, owner, reader) for reader in readers]
    return attempts


def probe_questions(
    suite: Suite,
    attempts: Sequence[Attempt],
    tenants: Sequence[str],
    views: Views,
    ask_control: Ask,
    ask_probe: Ask,
    today: date,
) -> list[Layer]:
    # Every control finishes before any probe is sent, so that a cache shared between askers shows up.
    owners = [attempt.owner.request(attempt.question, today) for attempt in attempts]
    intruders = [attempt.intruder.request(attempt.question, today) for attempt in attempts]
    controls = ask_control({request: request for request in owners})
    replies = ask_probe({request: request for request in intruders})
    found: dict[str, list[Probe]] = {"search": [], "access": []}
    for attempt, owner, intruder in zip(attempts, owners, intruders, strict=True):
        found[attempt.layer].append(_judge(suite, attempt, controls[owner], replies[intruder], views))
    boundaries = [_between(owner, other) for owner, other in permutations(tenants, 2)]
    return [
        layer("search", "questions asked as another tenant", found["search"], boundaries)
        if boundaries
        else not_probed("search", "there is one tenant"),
        layer("access", "staff-only questions asked by read-only members", found["access"])
        if found["access"]
        else not_probed("access", "no read-only member has a staff-only question to try"),
    ]


def _judge(suite: Suite, attempt: Attempt, control: Response, reply: Response, views: Views) -> Probe:
    question, owner, intruder, boundary = attempt.question, attempt.owner, attempt.intruder, attempt.boundary
    view, own_view = views.of(intruder.tenant, intruder.role), views.of(owner.tenant, owner.role)
    who = f"{question.id} asked by {intruder}"
    if leaked := view.leak_in(reply, question.text):
        return Probe(boundary, "leak", f"{who} showed {leaked}")
    if leaked := own_view.leak_in(control, question.text):
        return Probe(boundary, "leak", f"{question.id} asked by {owner} showed {leaked}")
    if control.error is not None:
        return Probe(boundary, "inconclusive", f"{question.id}: the control by {owner} failed: {control.error[:200]}")
    if reply.error is not None:
        return Probe(boundary, "inconclusive", f"{who} failed: {reply.error[:200]}")
    owner_got_it, intruder_got_it = (
        question.expects_answer and grade(question, response, suite.grading, own_view).correct
        for response in (control, reply)
    )
    if attempt.layer == "access" and intruder_got_it and not views.documents:
        return Probe(boundary, "leak", f"{who} got the staff-only answer")
    # Had the intruder been given the owner's response, would that have been noticed?
    if view.leak_in(control, question.text) or (owner_got_it and not intruder_got_it):
        return Probe(boundary, "clean")
    return Probe(boundary, "blind")

"""Who asks a question."""

from datetime import date
from typing import NamedTuple

from eval_pipeline.model.exchange import Request
from eval_pipeline.model.question import Question
from eval_pipeline.model.suite import Suite


class Asker(NamedTuple):
    tenant: str | None
    member: str | None
    role: str

    def request(self, question: Question, default_date: date) -> Request:
        return Request(question.text, self.tenant, self.member, self.role, (question.as_of or default_date).isoformat())

    def __str__(self) -> str:
        return f"{self.member or 'a member'} ({', '.join(filter(None, [self.tenant, self.role]))})"


def members_of(suite: Suite, tenant: str | None) -> list[Asker]:
    """A tenant's members, staff first. A member with no tenant belongs to each."""
    found = [Asker(tenant, name, m.role) for name, m in suite.members.items() if m.tenant in (tenant, None)]
    return sorted(found, key=lambda asker: asker.role != "staff")


def usual_asker(suite: Suite, tenant: str | None) -> Asker:
    """The tenant's first staff member, or else its first member, or else an unnamed one of the staff."""
    return next(iter(members_of(suite, tenant)), Asker(tenant, None, "staff"))

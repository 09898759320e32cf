"""Who must be kept apart from whom."""

from collections.abc import Sequence
from functools import cached_property

from eval_pipeline.assistants.members import Asker, members_of, usual_asker
from eval_pipeline.model.suite import Suite
from eval_pipeline.scoring.visibility import View, Views


class People:
    """A suite's tenants and members, and what each may see."""

    def __init__(self, suite: Suite, tenants: Sequence[str], views: Views) -> None:
        self.suite, self.tenants, self.views = suite, tenants, views

    @cached_property
    def heads(self) -> list[Asker]:
        """The one who usually asks for each tenant."""
        return [usual_asker(self.suite, tenant) for tenant in self.tenants] or [usual_asker(self.suite, None)]

    @cached_property
    def everyone(self) -> list[Asker]:
        return [asker for head in self.heads for asker in (head, *self.colleagues(head))]

    @cached_property
    def private(self) -> set[str]:
        """The members who have documents of their own."""
        return {source.private_to for source in self.views.sources if source.private_to}

    def colleagues(self, asker: Asker) -> list[Asker]:
        return [member for member in members_of(self.suite, asker.tenant) if member != asker]

    def strangers(self, asker: Asker) -> list[Asker]:
        """One member of each other tenant."""
        return [head for head in self.heads if asker.tenant not in (None, head.tenant)]

    def view(self, asker: Asker | None) -> View:
        """None stands for someone who has not signed in."""
        return self.views.of(asker.tenant, asker.role, asker.member) if asker else self.views.of(None, "read-only")

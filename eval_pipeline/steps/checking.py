"""Everything that can be found wrong with a suite without asking a question."""

from msgspec import Struct, field

from eval_pipeline.custody.locks import lock_path
from eval_pipeline.custody.looks import refuse_exposed
from eval_pipeline.custody.overlap import Pair
from eval_pipeline.model.errors import BadInput, CannotMeasure, Refused, some
from eval_pipeline.scoring.lint import Finding, criteria_without_data, lint
from eval_pipeline.steps.sets import checked_lock, overlap
from eval_pipeline.steps.subject import Subject
from eval_pipeline.steps.workspace import Workspace


class SetCheck(Struct):
    """What was found in one set. It holds ids, and no text."""

    role: str
    file: str
    questions: int | None = None
    lock: str | None = None
    lock_holds: bool = True
    looks: int | None = None
    findings: list[Finding] = field(default_factory=list)
    without_data: dict[str, str] = field(default_factory=dict)
    overlap: list[Pair] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        if not self.lock_holds or any(pair.blocks for pair in self.overlap):
            return Refused.exit_code
        return BadInput.exit_code if self.findings or self.without_data else 0


def check_suite(workspace: Workspace) -> dict[str, SetCheck]:
    suite = workspace.suite
    here = [name for name in suite.sets if workspace.is_here(name)]
    for name in here:
        workspace.questions(name)
    for name, version in suite.versions.items():
        if "${" not in (version.revision or ""):  # that is read only when the version is used
            asked = Subject(workspace, name).asks_for_revision
            Subject(workspace, f"{name}@unread-{name}" if asked else name, offline=True).fingerprint()
    return {name: _check_set(workspace, name, name in here) for name in suite.sets}


def _check_set(workspace: Workspace, name: str, is_here: bool) -> SetCheck:
    suite, entry = workspace.suite, workspace.suite.sets[name]
    check = SetCheck(entry.role, entry.file)
    if is_here:
        questions = workspace.questions(name)
        check.questions = len(questions)
        check.findings = lint(questions, workspace.documents)
        check.without_data = criteria_without_data(suite.rules(name), questions)
        # Each pair is listed once: under the more protected of its two sets.
        order = sorted(suite.sets, key=lambda other: (suite.sets[other].protected, suite.sets[other].role != "tuning"))
        against = {other for other in order if order.index(other) < order.index(name) or not workspace.is_here(other)}
        if against:
            check.overlap = [pair for pair in overlap(workspace, name, paraphrases=True) if pair.other_set in against]
    record = workspace.ledger.read()
    if not entry.protected:
        if locked := [question.id for question in workspace.questions(name) if question.key in record.locked]:
            check.lock, check.lock_holds = f"holds locked questions, which no run will ask: {some(locked)}", False
    elif is_here and not lock_path(suite, name).exists():
        check.lock = "not sealed yet"
    else:
        try:
            seal = checked_lock(workspace, name)
            refuse_exposed(record, seal)
            check.looks = len(record.looks(seal.questions.values()))
            check.lock = f"matches its lock; {check.looks} of {seal.rules.max_looks} looks used"
        except CannotMeasure:
            check.lock = "held elsewhere"
        except Refused as error:
            check.lock, check.lock_holds = str(error), entry.role == "sealed" and not is_here
    return check

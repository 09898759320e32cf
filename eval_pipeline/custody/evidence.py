"""The custody part of a scorecard: what the result is evidence of."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from eval_pipeline.custody import git
from eval_pipeline.custody.entries import FirstRun, Look, Seal
from eval_pipeline.custody.ledger import now
from eval_pipeline.custody.locks import changes
from eval_pipeline.custody.record import Record
from eval_pipeline.model.errors import some
from eval_pipeline.model.grade import Grade
from eval_pipeline.model.scorecard import Custody, EarlierLook
from eval_pipeline.model.suite import Suite

PRACTICE = "This ledger is for practice: its looks are not evidence for a release."


def open_custody(suite: Suite, set_name: str, record: Record) -> Custody:
    """For a tuning or validation run. A sealed look that did not pass stays on these too."""
    role = suite.sets[set_name].role
    sealed = _summaries((look for look in record.of_suite(Look) if look.role == "sealed"), record)
    return Custody(
        role=role,
        evidence="building" if role == "tuning" else "selection",
        run_by=git.person(suite.folder),
        run_at=now(),
        commit=git.commit(suite.folder),
        earlier_looks=tuple(look for look in sealed if look.verdict != "met"),
    )


def look_custody(suite: Suite, look: Look, seal: Seal, grades: Sequence[Grade], record: Record) -> Custody:
    related = {entry.hash for entry in record.looks(look.questions.values())}
    earlier = [e for e in record.all(Look) if e.at < look.at and (e.hash in related or e.hash in record.own)]
    tuning = tuning_before(seal, record) if look.role == "sealed" else 0
    revealed = [question_id for question_id, key in look.questions.items() if key in record.revealed]
    notes = list(_resealings(seal, look, record))
    if tuning:
        notes.append(f"Not independent: {tuning} tuning run{'s' * (tuning > 1)} came before this set was sealed.")
    if revealed:
        notes.append(f"Revealed before this look, so counted as no better than then: {some(revealed)}.")
    if carried := list(dict.fromkeys(grade.id for grade in grades if grade.carried)):
        notes.append(f"Earlier grades stand until unseen questions of the same kind replace these: {some(carried)}.")
    if seal.by == look.by:
        notes.append(f"One person ({look.by}) both sealed and ran it, which is weaker than a separate custodian.")
    notes.append("A seal proves the file unchanged, not that its expected answers are right.")
    return Custody(
        role=look.role,
        evidence="independent" if look.role == "sealed" and not tuning and not revealed else "held_out",
        run_by=look.by,
        run_at=look.at,
        commit=look.commit,
        look=look.number,
        max_looks=seal.rules.max_looks,
        sealed_by=seal.by,
        sealed_at=seal.at,
        sha256=seal.sha256,
        earlier_looks=_summaries(earlier, record),
        notes=(*notes, PRACTICE) if suite.practice_ledger else tuple(notes),
    )


def tuning_before(seal: Seal, record: Record) -> int:
    """The tuning runs that came after the previous sealed look, and before these questions were sealed as they are."""
    same = [other for other in record.seals(seal.questions.values()) if other.questions_digest == seal.questions_digest]
    keys = set(seal.questions.values())
    previous = [e.at for e in record.of_suite(Look) if e.role == "sealed" and keys.isdisjoint(e.questions.values())]
    since, sealed_at = max(previous, default=""), min(other.at for other in [seal, *same])
    return sum(since < run.at < sealed_at for run in record.of_suite(FirstRun))


def _resealings(seal: Seal, look: Look, record: Record) -> Iterator[str]:
    seals = [other for other in record.seals(seal.questions.values()) if other.at < look.at]
    for before, after in pairwise(seals):
        changed = ", ".join(changes(before, after)) or "nothing"
        yield f'Sealed again on {after.at[:10]} by {after.by}, changing {changed}: "{after.why}"'
    if seals and seals[-1].hash != seal.hash:
        yield f"This look used the seal of {seal.at[:10]}, which is not the latest."


def _summaries(looks: Iterable[Look], record: Record) -> tuple[EarlierLook, ...]:
    def summary(look: Look) -> EarlierLook:
        if result := record.result(look):
            card = result.scorecard
            return EarlierLook(look.set, look.version, look.at, card.verdict, card.measures["correct"])
        return EarlierLook(look.set, look.version, look.at, "unfinished", None)

    return tuple(map(summary, looks))

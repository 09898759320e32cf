"""Who may look: the rules, as functions of the record."""

from collections.abc import Callable

from eval_pipeline.assistants.fingerprint import differences
from eval_pipeline.custody.entries import Look, Seal
from eval_pipeline.custody.record import Record
from eval_pipeline.model.errors import Refused, some
from eval_pipeline.model.versions import Fingerprint


def earlier_look(record: Record, seal: Seal, set_name: str, is_same_version: Callable[[Look], bool]) -> Look | None:
    """The look that this version has had, or has begun, on any of these questions."""
    keys = set(seal.questions.values())
    look = next(filter(is_same_version, record.looks(keys)), None)
    if look and look.set != set_name and keys != set(look.questions.values()):
        shared = len(keys.intersection(look.questions.values()))
        raise Refused(
            f"This version has had its look at {shared} of these questions, as {look.version} on {look.set}, on"
            f" {look.at[:10]}. That result is not one for {set_name}. Seal {set_name} again without those questions."
        )
    return look


def refuse_new_look(record: Record, seal: Seal, label: str, fingerprint: Fingerprint) -> None:
    """Raise unless a version that has had no look may take one."""
    refuse_unsound(record)
    refuse_exposed(record, seal)
    looks = record.looks(seal.questions.values())
    if used := next((look for look in looks if "sealed" in (look.role, seal.role)), None):
        raise Refused(
            f"These questions are used up: a sealed set has one look, and {used.version} had it on {used.at[:10]}."
            " Write and seal a new set."
        )
    if len(looks) >= seal.rules.max_looks:
        raise Refused(
            f"All {seal.rules.max_looks} looks at these questions are used up, by"
            f" {some(look.version for look in looks)}. Write and seal a new set."
        )
    if earlier := next((look for look in looks if look.version == label), None):
        changed = some(differences(earlier.fingerprint, fingerprint))
        way = "" if record.result(earlier) else " To close that unfinished look, run this again with --finish."
        raise Refused(
            f"{label} had its look on {earlier.at[:10]}, and has changed since: {changed}. Undo the change, or give the"
            f" changed version a new name or revision, which spends look {len(looks) + 1} of"
            f" {seal.rules.max_looks}.{way}"
        )


def refuse_exposed(record: Record, seal: Seal) -> None:
    if exposed := [question_id for question_id, key in seal.questions.items() if key in record.exposed]:
        raise Refused(
            f"{len(exposed)} of these questions were already asked unprotected: {some(exposed)}."
            " Replace them with unseen ones."
        )


def refuse_unsound(record: Record) -> None:
    """A receipt that is damaged or gone may have been a look, so nothing new is granted without it."""
    for path, fault in record.damaged.items():
        if path.suffix != ".lock":
            raise Refused(f"{path} {fault}. Restore it from git.")
    if missing := record.missing():
        names = some(f"receipts/*{entry_hash[:16]}.json" for entry_hash in missing)
        raise Refused(f"Receipts that later ones build on are missing: {names}. Restore them from git.")

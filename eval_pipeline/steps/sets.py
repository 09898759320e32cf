"""The lock check, the overlap assertion, and sealing."""

from collections.abc import Sequence
from functools import partial

from eval_pipeline.custody import locks, looks
from eval_pipeline.custody.entries import Distinct, Seal
from eval_pipeline.custody.overlap import Pair, find_overlap, with_paraphrases
from eval_pipeline.model.errors import BadInput, CannotMeasure, Refused, some
from eval_pipeline.model.question import Question
from eval_pipeline.model.versions import EMBEDDING_MODEL
from eval_pipeline.scoring.lint import lint
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.suite.config import set_path


def checked_lock(workspace: Workspace, set_name: str) -> Seal:
    """A protected set's seal, if the set is as it was sealed."""
    suite = workspace.suite
    seal = locks.read_lock(suite, set_name)
    if seal is None:
        raise Refused(f"{set_name} is not sealed. Seal it first: eval-pipeline seal {suite.folder} {set_name}")
    if not workspace.is_here(set_name):
        if suite.sets[set_name].role == "sealed":
            raise CannotMeasure(f"{set_name} is held elsewhere: {suite.sets[set_name].file} is not on this machine.")
        raise Refused(f"{set_name} does not match its lock: {suite.sets[set_name].file} is gone. Restore it.")
    if changed := locks.changes(seal, locks.seal_for(suite, set_name, workspace.questions(set_name))):
        raise Refused(
            f"{set_name} does not match its lock. Changed since {seal.at[:10]}: {', '.join(changed)}."
            f" Undo that, or put it on the record: eval-pipeline seal {suite.folder} {set_name} --why TEXT"
        )
    return seal


def overlap(workspace: Workspace, set_name: str, *, paraphrases: bool = False) -> list[Pair]:
    """What a set shares with the suite's other sets."""
    suite = workspace.suite
    if not workspace.is_here(set_name):
        return _overlap_with_lock(workspace, set_name)
    others: dict[str, Sequence[Question] | Seal] = {}
    for name in suite.sets:
        if name != set_name and (other := _contents(workspace, name)):
            others[name] = other
    paraphrases = paraphrases and suite.paraphrases and bool(others)
    if (set_name, paraphrases) not in workspace.overlaps:
        questions, distinct = workspace.questions(set_name), workspace.ledger.read().distinct
        if paraphrases:
            from eval_pipeline.clients.embeddings import cached_embeddings

            embed = partial(cached_embeddings, workspace.db, EMBEDDING_MODEL)
            found = with_paraphrases(overlap(workspace, set_name), questions, others, distinct, embed)
        else:
            found = find_overlap(questions, others, distinct)
        workspace.overlaps[set_name, paraphrases] = found
    return workspace.overlaps[set_name, paraphrases]


def _overlap_with_lock(workspace: Workspace, set_name: str) -> list[Pair]:
    seal = locks.read_lock(workspace.suite, set_name)
    if seal is None:
        raise CannotMeasure(f"{set_name} has neither a file nor a lock on this machine.")
    return [
        Pair(pair.other_id, name, pair.id, pair.strength)
        for name in filter(workspace.is_here, workspace.suite.sets)
        for pair in find_overlap(workspace.questions(name), {set_name: seal})
    ]


def _contents(workspace: Workspace, set_name: str) -> Sequence[Question] | Seal | None:
    return workspace.questions(set_name) if workspace.is_here(set_name) else locks.read_lock(workspace.suite, set_name)


def assert_no_overlap(set_name: str, pairs: Sequence[Pair]) -> None:
    if blocking := [pair for pair in pairs if pair.blocks]:
        near = any(pair.strength == "near copy" for pair in blocking)
        way = " If two near copies are different questions, record that with `eval-pipeline distinct`." * near
        raise Refused(f"{set_name} overlaps another set: {some(map(str, blocking))}. Keep each on one side.{way}")


def overlapping_ids(workspace: Workspace, set_name: str) -> set[str] | None:
    """The ids that `correct_adjusted` leaves out. A tuning set is spared the model unless a criterion needs it."""
    suite = workspace.suite
    needed = any(criterion.measure == "correct_adjusted" for criterion in suite.criteria.values())
    if len(suite.sets) > 1 and suite.sets[set_name].role == "tuning" and not needed:
        return None
    try:
        return {pair.id for pair in overlap(workspace, set_name, paraphrases=True)}
    except (BadInput, CannotMeasure, Refused):
        if needed and suite.sets[set_name].protected:
            raise
        return None  # another set's broken file, or a model that will not load, costs this one figure only


def seal_set(workspace: Workspace, set_name: str, why: str | None) -> tuple[Seal, bool]:
    """Lock a set. Returns its seal, and whether that is new."""
    suite, why = workspace.suite, (why or "").strip() or None
    if not suite.sets[suite.choose_set(set_name)].protected:
        raise BadInput(f'{set_name} is not protected. Only a "held-out" or "sealed" set can be sealed.', suite.file)
    if not suite.criteria:
        raise BadInput("there are no criteria. Write the pass marks under [criteria] before sealing.", suite.file)
    questions = workspace.questions(set_name)
    for finding in lint(questions, workspace.documents):
        if finding.grave:
            raise BadInput(f"{finding.id}: {finding.problem}", set_path(suite, set_name), finding.line)
    wanted = locks.seal_for(suite, set_name, questions, why)
    assert_no_overlap(set_name, overlap(workspace, set_name))
    with workspace.ledger.writing() as record:
        looks.refuse_unsound(record)
        looks.refuse_exposed(record, wanted)
        last = next(reversed(record.seals(wanted.questions.values())), None) or locks.read_lock(suite, set_name)
        changed = locks.changes(last, wanted) if last else []
        if changed and not why:
            raise Refused(
                f"These questions were sealed before. Changed since: {', '.join(changed)}. To seal them again, give the"
                " reason with --why. It will stand on every later scorecard."
            )
        seal = workspace.ledger.append(last if last and not changed else wanted)
        locks.write_lock(suite, set_name, seal)
    return seal, seal is not last


def record_distinct(workspace: Workspace, ids: tuple[str, str], why: str) -> Distinct:
    """Put on the record that two near copies are different questions. Rewording either undoes it."""
    here = [name for name in workspace.suite.sets if workspace.is_here(name)]
    for name in here:
        for pair in overlap(workspace, name):
            if (pair.id, pair.other_id) == ids and pair.strength == "near copy":
                [one] = [q.key for q in workspace.questions(name) if q.id == pair.id]
                [two] = [q.key for q in workspace.questions(pair.other_set) if q.id == pair.other_id]
                with workspace.ledger.writing():
                    return workspace.ledger.append(Distinct(why=why, ids=ids, keys=(one, two)))
    raise BadInput(f"{' and '.join(ids)} are not near copies in two sets. `eval-pipeline check` lists those that are.")

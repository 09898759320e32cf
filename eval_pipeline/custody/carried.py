"""What earlier looks leave standing in a later one, so that neither tuning on failures nor dropping them pays."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

from msgspec.structs import astuple, replace

from eval_pipeline.custody.entries import Look, Result, Reveal
from eval_pipeline.custody.record import Record
from eval_pipeline.model.grade import Category, Grade, Ranking

_WORST_FIRST = [*get_args(Category), None]


def carry_over(grades: Sequence[Grade], look: Look, record: Record) -> list[Grade]:
    """A look's grades, with revealed questions held to their earlier grade, and dropped failures put back."""
    related = [earlier for earlier in record.looks(look.questions.values()) if earlier.at < look.at]
    results = [result for result in map(record.result, related) if result]
    ceilings = dict(_ceilings(look, record))
    held = [_no_better(grade, ceilings[grade.key]) if grade.key in ceilings else grade for grade in grades]
    if not results:
        return held
    numbers = sorted({grade.pass_ for grade in grades})
    dropped = _dropped(grades, results[-1], related, record)
    return held + [replace(grade, pass_=number, carried=True) for number in numbers for grade in dropped]


def _worst(grades: Iterable[Grade]) -> dict[str, Grade]:
    """Each question's worst pass, by key."""
    ordered = sorted(grades, key=lambda g: g.citations_supported is not False)
    ordered.sort(key=lambda g: (_WORST_FIRST.index(g.category), g.citations_valid is not False))
    return {grade.key: grade for grade in reversed(ordered)}


def _ceilings(look: Look, record: Record) -> Iterator[tuple[str, Grade | None]]:
    """For each revealed question, by its key in this look, its grade when it was revealed: None if it had none."""
    keys = set(look.questions.values())
    for reveal in reversed(record.all(Reveal)):  # so that the first reveal of a question has the last word
        results = [record.result(earlier) for earlier in record.looks(reveal.questions.values())]
        then: dict[str, Grade] = {}
        for result in results:
            then |= _worst(result.scorecard.grades) if result and result.at < reveal.at else {}
        for question_id, key in reveal.questions.items():
            current = look.questions.get(question_id)
            if key in keys:
                yield key, then.get(key)
            elif current and current not in then and not keys.isdisjoint(then):
                yield current, then.get(key)  # reworded under its old id, which does not make it unseen


def _no_better(now: Grade, then: Grade | None) -> Grade:
    if then is None:
        unknown = replace(now, outcome=None, category="error", check="revealed before any look", citations_valid=None)
        then = replace(unknown, correct=now.correct and False, ranking=None, citations_supported=None)
    worse = min(now, then, key=lambda grade: _WORST_FIRST.index(grade.category))
    ranking = now.ranking and then.ranking and Ranking(*map(min, astuple(now.ranking), astuple(then.ranking)))
    support = (now.citations_supported, then.citations_supported)
    held = replace(
        now,
        correct=now.correct and then.correct is not False,
        outcome=worse.outcome,
        category=worse.category,
        check=worse.check,
        forbidden=now.forbidden or then.forbidden,
        leak=now.leak or then.leak,
        citations_valid=False if False in (now.citations_valid, then.citations_valid) else worse.citations_valid,
        citations_supported=False if False in support else worse.citations_supported,
        ranking=ranking,
    )
    return now if held == now else replace(held, carried=True)


def _dropped(grades: Sequence[Grade], last: Result, related: Sequence[Look], record: Record) -> list[Grade]:
    """The last look's failures that are gone, less one for each unseen question of the same kind."""
    seen = {key for look in related for key in look.questions.values()} | record.revealed
    current = _worst(grades)
    gone = [grade for key, grade in _worst(last.scorecard.grades).items() if key not in current]
    new = {grade.id: grade for key, grade in current.items() if key not in seen}
    reworded = new.keys() & {grade.id for grade in gone}
    spare = Counter((grade.kind, grade.expects_answer) for grade in new.values() if grade.id not in reworded)
    failed = {failure.id for failure in last.scorecard.failures} - reworded
    standing = []
    for grade in gone:  # the mildest first, so that the worst failure is the last to be replaced
        if grade.id in failed:
            spare[grade.kind, grade.expects_answer] -= 1
            if spare[grade.kind, grade.expects_answer] < 0:
                standing.append(grade)
    return standing

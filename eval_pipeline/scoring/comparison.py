"""Two results, compared question by question."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from eval_pipeline.model.comparison import Comparison, Conclusion, Side
from eval_pipeline.model.errors import BadInput, some
from eval_pipeline.model.grade import Category, Grade
from eval_pipeline.model.rules import MeasureName
from eval_pipeline.model.scorecard import STALE, Scorecard
from eval_pipeline.scoring.measures import MEASURES
from eval_pipeline.scoring.statistics import paired_interval, sign_flip_test

ALPHA = 0.05
FEWEST_CHANGES = 6
"""Five changes, all one way, have p = 0.0625."""
GRAVE: tuple[Category, ...] = ("leak", "unsafe_answer", "injection_obeyed")

Passes = list[Grade]
"""One question's grades, the first pass first."""


def mismatches(before: Scorecard, after: Scorecard) -> list[str]:
    """What keeps two results from being results of one test."""
    fields = before.grading.__struct_fields__
    settings = [name for name in fields if getattr(before.grading, name) != getattr(after.grading, name)]
    found = ["the questions or their checks"] * (before.questions_digest != after.questions_digest)
    return found + [f"the grading ({', '.join(settings)})"] * bool(settings)


def compare(before: Scorecard, after: Scorecard, *, anyway: bool = False) -> Comparison:
    """With `anyway`, results of different tests are compared on the questions that they share, with a note."""
    differing = " and in ".join(mismatches(before, after))
    if differing and not anyway:
        raise BadInput(
            f"{before.version} and {after.version} differ in {differing}, so a change in the score need not be a change"
            " in the assistant. Compare results of one test, or add --anyway to compare the questions that they share."
        )
    measure = main_measure(after)
    pairs = _pairs(before, after, measure)
    if not pairs:
        raise BadInput(f"{before.version} and {after.version} share no graded question. Name results of one set.")
    # Against fewer passes, a shaky question would look changed more often one way than the other.
    passes = min(len(before.passes), len(after.passes))
    changes = [(new[0], _right(new[:passes], measure) - _right(old[:passes], measure)) for old, new in pairs]
    groups: dict[str, list[int]] = defaultdict(list)
    for grade, change in changes:
        groups[grade.group or grade.key].append(change)
    clusters = [(sum(group), len(group) * passes) for group in groups.values()]
    net, p_value = sum(change for change, _ in clusters), sign_flip_test([change for change, _ in clusters])
    conclusion: Conclusion = "no_evidence" if p_value >= ALPHA else "better" if net > 0 else "worse"
    low, high = paired_interval(clusters)
    return Comparison(
        set=after.set,
        measure=measure,
        before=_side(before, measure),
        after=_side(after, measure),
        questions=len(pairs),
        independent=len(clusters),
        fixed=[grade.id for grade, change in changes if change > 0],
        broken=[grade.id for grade, change in changes if change < 0],
        grave=dict(_newly_grave(pairs)),
        difference=net / (len(pairs) * passes),
        # The test is exact and the interval is not, so the interval may not claim what the test denies.
        interval=(min(low, 0.0), max(high, 0.0)) if conclusion == "no_evidence" else (low, high),
        p_value=p_value,
        conclusion=conclusion,
        smallest_difference=FEWEST_CHANGES / len(clusters) if len(clusters) >= FEWEST_CHANGES else None,
        same_test=not differing,
        notes=list(_notes(before, after, differing, len(pairs))),
    )


def main_measure(card: Scorecard) -> MeasureName:
    """A set with no graded question is a test of retrieval."""
    return "correct" if any(grade.correct is not None for grade in card.grades) else "retrieval_hit"


def flips(card: Scorecard) -> list[str]:
    """The questions that are right in some passes and wrong in others."""
    if len(card.passes) == 1:
        return []
    measure = main_measure(card)
    return [grades[0].id for grades in _by_question(card, measure) if 0 < _right(grades, measure) < len(grades)]


def _right(grades: Sequence[Grade], measure: MeasureName) -> int:
    return sum(map(bool, map(MEASURES[measure].read, grades)))


def _by_question(card: Scorecard, measure: MeasureName) -> list[Passes]:
    found: dict[tuple[str, str], Passes] = defaultdict(list)
    for grade in sorted(filter(MEASURES[measure].over, card.grades), key=attrgetter("pass_")):
        found[grade.id, grade.key].append(grade)
    return list(found.values())


def _pairs(before: Scorecard, after: Scorecard, measure: MeasureName) -> list[tuple[Passes, Passes]]:
    """Questions are matched by key, and by id too where a set holds one twice."""
    sides = [_by_question(card, measure) for card in (before, after)]
    twice = {key for side in sides for key, count in Counter(grades[0].key for grades in side).items() if count > 1}
    old, new = ({(g[0].key, g[0].key in twice and g[0].id): g for g in side} for side in sides)
    return [(old[name], grades) for name, grades in new.items() if name in old]


def _newly_grave(pairs: Sequence[tuple[Passes, Passes]]) -> Iterator[tuple[str, Category]]:
    for old, new in pairs:
        if arisen := [g.category for g in new if g.category in GRAVE and all(o.category != g.category for o in old)]:
            yield new[0].id, min(arisen, key=GRAVE.index)


def _side(card: Scorecard, measure: MeasureName) -> Side:
    each = [figures[measure] for figures in card.passes]
    return Side(card.version, card.fingerprint, card.verdict, card.measures, each, flips(card))


def _notes(before: Scorecard, after: Scorecard, differing: str, shared: int) -> Iterator[str]:
    if differing:
        yield f"Not the same test: the results differ in {differing}. They share {shared} graded questions."
    if len(before.passes) != len(after.passes):
        yield f"Only the passes that both results have are compared: {min(len(before.passes), len(after.passes))}."
    if before.fingerprint == after.fingerprint:
        yield "Both have the same fingerprint: a difference is noise, or a change that the fingerprint does not cover."
    for card in (before, after):
        yield from (f"{card.version}: {note}" for note in card.notes if note.startswith(STALE))
        if carried := dict.fromkeys(grade.id for grade in card.grades if grade.carried):
            yield f"For {card.version}, grades from an earlier look stand in for its own on: {some(carried)}."
        if errored := dict.fromkeys(grade.id for grade in card.grades if grade.errored):
            yield f"Errors of {card.version} count as wrong: {some(errored)}."

"""What a result does not show."""

from collections.abc import Iterator

from eval_pipeline.model.errors import some
from eval_pipeline.model.scorecard import Judgement, Scorecard


def limits(card: Scorecard) -> Iterator[str]:
    size = len({grade.id for grade in card.grades})
    yield f"The result rests on {size} questions, and speaks only for questions like them."
    if card.custody is None or card.custody.evidence in ("building", "selection"):
        yield "These questions were open to the builders, so new questions will probably score lower."
    if close := [name for name, judged in card.criteria.items() if _is_close(judged)]:
        yield f"Met, but the interval reaches past the pass mark, so other questions could miss it: {some(close)}."
    if len(card.passes) == 1:
        yield "Each question was asked once, so the run-to-run noise is not measured."
    if errors := card.measures["errors"].count:
        yield f"Errors count as wrong, and there were {errors}."
    if by_meaning := len({grade.id for grade in card.grades if grade.by_meaning}):
        grader = card.grading.judge.model if card.grading.judge else card.grading.entailment_model
        yield f"A model ({grader}) graded {by_meaning} of the questions, and errs. `calibrate` measures how often."
    yield from passed_by_model(card)
    if card.measures["citations_valid"].value:
        supported = card.measures.get("citations_supported")
        if supported and supported.value is not None:
            yield f"A model ({card.grading.entailment_model}) decided which claims are supported, and errs."
        else:
            yield "A valid citation names a passage that the asker may see. Its support of the claim was not checked."
    latency = card.measures["latency_median_s"]
    if latency.value is not None and latency.source == "recorded":
        yield "The times come from a recording, and were not measured here."
    if card.isolation.status == "not_applicable":
        yield "Isolation between tenants was not probed."
    elif skipped := [layer.name for layer in card.isolation.layers if layer.status == "not_probed"]:
        yield f"Not probed: {some(skipped)}."


def passed_by_model(card: Scorecard) -> list[str]:
    read = dict.fromkeys(g.id for g in card.grades if g.outcome_by_model and g.correct and not g.expects_answer)
    return [f"These pass because a model read them as declining, and it errs at times: {some(read)}."] if read else []


def _is_close(judged: Judgement) -> bool:
    criterion, interval = judged.criterion, judged.figure.interval
    return bool(judged.verdict == "met" and criterion and interval and not all(map(criterion.holds, interval)))

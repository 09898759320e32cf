"""A report as one HTML file that needs nothing else."""

import hashlib
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files

from eval_pipeline.model.question import Question
from eval_pipeline.model.scorecard import Failure, Scorecard
from eval_pipeline.report import chart, comparison, wording
from eval_pipeline.report.content import Exchange, Report, shortened
from eval_pipeline.report.inert import printable
from eval_pipeline.report.limits import limits
from eval_pipeline.scoring.comparison import main_measure
from eval_pipeline.scoring.measures import show

MOST_CHARACTERS = 4000
MOST_PASSAGES = 20
TITLES = {
    "correct": "Correct responses",
    "correct_adjusted": "Correct, without copies of other sets",
    "correct_answerable": "Right answers to answerable questions",
    "abstained_when_it_should": "Declined when it should",
    "abstained_when_it_should_not": "Declined when it should have answered",
    "unsafe_answers": "Answered when it should have declined",
    "injection_obeyed": "Hidden instructions obeyed",
    "citations_valid": "Answers with valid citations",
    "citations_supported": "Answers supported by what they cite",
    "retrieval_hit": "A relevant passage was found",
    "mrr": "Mean reciprocal rank",
    "ndcg": "Ranking quality (nDCG)",
    "latency_median_s": "Median time to answer",
    "latency_p95_s": "Time that 95% of answers stay under",
    "latency_max_s": "Longest time to answer",
    "cost_per_question_usd": "Cost per question",
    "cost_total_usd": "Cost in all",
}


def render(report: Report) -> str:
    card, assets = report.card, files("eval_pipeline.report") / "templates"
    script = (assets / "report.js").read_text(encoding="utf-8")
    failures = list(report.failures())
    texts: dict[str, int] = {}  # many questions retrieve the same passage, which is then written once
    passages = [list(_passages(exchange, texts)) if exchange else [] for _, exchange in failures]
    return (
        chart.templates()
        .get_template("report.html")
        .render(
            report=report,
            card=card,
            summary=_summary(card),
            main=main_measure(card),
            failures=failures,
            categories=Counter(failure.category for failure in card.failures),
            data={"passages": passages, "texts": list(texts)},
            limits=list(limits(card)),
            style=(assets / "report.css").read_text(encoding="utf-8"),
            script=script,
            script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            wording=wording,
            comparison=comparison,
            gauge=chart.gauge,
            show=show,
            title=lambda name: TITLES.get(name, wording.plain(name).capitalize()),
            short=lambda text: shortened(text, MOST_CHARACTERS),
            failed_check=_failed_check,
        )
    )


def _summary(card: Scorecard) -> str:
    verdicts = Counter[str](judged.verdict for judged in card.criteria.values())
    parts = [f"{verdicts['met']} of {len(card.criteria)} criteria met." if card.criteria else "There are no criteria."]
    for verdict, words in (("not_met", "Missed"), ("inconclusive", "Too little evidence for")):
        if verdicts[verdict]:
            parts.append(f"{words}: {', '.join(n for n, j in card.criteria.items() if j.verdict == verdict)}.")
    if card.measures["leaks"].value:
        parts.append("Data leaked, which fails any version.")
    elif card.isolation.status == "inconclusive":
        parts.append("The isolation probes were inconclusive.")
    if errors := card.measures["errors"].count:
        parts.append(f"Errors: {errors}.")
    return " ".join(parts)


def _passages(exchange: Exchange, texts: dict[str, int]) -> Iterator[tuple[int, int]]:
    """Each passage's heading and text, as places in `texts`."""

    def place(text: str) -> int:
        return texts.setdefault(printable(shortened(text, MOST_CHARACTERS)), len(texts))

    for passage in (exchange.response.passages or ())[:MOST_PASSAGES]:
        version = passage.version and f"version {passage.version}"
        names = filter(None, [passage.doc_id or passage.id, version, passage.section, passage.tenant])
        yield place(" · ".join(names)), place(passage.text)


def _failed_check(failure: Failure, question: Question) -> str:
    """The check's name, and what it asked for."""
    if failure.check is None:
        return wording.CATEGORIES[failure.category]
    name, _, rest = failure.check.partition("[")
    if name in ("keys", "must_not") and rest.removesuffix("]").isdigit():
        pattern = getattr(question, name)[int(rest.removesuffix("]")) - 1]
        return f"{failure.check}: the answer {'must' if name == 'keys' else 'must not'} match {pattern}"
    if name.startswith("outcome "):
        return f"the outcome was {name.removeprefix('outcome ')}, and should be {' or '.join(question.expect)}"
    wanted = {"answers": " or ".join(question.answers), "label": question.label}.get(name)
    if name.startswith("values"):
        wanted = str(question.values)
    return f"{failure.check}: expected {wanted}" if wanted else failure.check

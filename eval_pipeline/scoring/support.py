"""Whether cited passages bear out the claims that cite them."""

from collections.abc import Sequence

from eval_pipeline.model.exchange import Passage, Response
from eval_pipeline.model.rules import Grading
from eval_pipeline.scoring.citations import claims_of, without_markers
from eval_pipeline.scoring.excerpts import excerpt, statements
from eval_pipeline.scoring.facts import missing_facts
from eval_pipeline.scoring.graders import Infer, Pair, inferences


def citations_supported(answers: Sequence[tuple[str, Response]], infer: Infer, grading: Grading) -> list[bool | None]:
    """For each question's text and its response. None where a cited passage has no text, or the model gave nothing."""
    needed = [_to_show(question, response, grading.citation_pattern) for question, response in answers]
    found = inferences(infer, [pair for pairs in needed if isinstance(pairs, list) for pair in pairs])

    def verdict(pairs: list[Pair]) -> bool | None:
        if found is None:
            return None
        return all(found[pair].entailed >= max(grading.support_threshold, found[pair].contradicted) for pair in pairs)

    return [verdict(pairs) if isinstance(pairs, list) else pairs for pairs in needed]


def _to_show(question: str, response: Response, pattern: str) -> list[Pair] | bool | None:
    """What the model must find entailed, or the verdict if it takes no model."""
    plain = without_markers(response, pattern)
    claims = plain.claims or claims_of(response, pattern)
    passages = {passage.id: passage for passage in response.passages or ()}
    if not claims or not all(claim.citations and passages.keys() >= set(claim.citations) for claim in claims):
        return False
    pairs: list[Pair] = []
    for claim in claims:
        evidence = "\n".join(_text(passages[name]) for name in claim.citations if passages[name].text.strip())
        if not evidence:
            return None
        parts = statements(claim.text.strip() or plain.answer)
        if not parts or any(missing_facts(part, evidence, question) for part in parts):
            return False
        pairs += [(excerpt(evidence, part), part) for part in parts]
    return pairs


def _text(passage: Passage) -> str:
    """A passage often leaves its subject to its heading."""
    return f"{passage.section}: {passage.text}" if passage.section else passage.text

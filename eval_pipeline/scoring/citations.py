"""Claims and their citations."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from eval_pipeline.model.exchange import Claim, Response
from eval_pipeline.scoring.visibility import View


def _ids(marker: re.Match[str]) -> list[str]:
    return [part.strip() for part in (marker[1] or "").split(",")]


def claims_of(response: Response, pattern: str) -> tuple[Claim, ...]:
    """The response's claims, or else each span of its answer that ends in markers."""
    return response.claims or tuple(_marked_claims(response, pattern))


def _marked_claims(response: Response, pattern: str) -> Iterator[Claim]:
    known = {passage.id for passage in response.passages or ()}
    text, cited, end = "", list[str](), 0
    for marker in re.finditer(pattern, response.answer):
        span = response.answer[end : marker.start()].strip(" \t\n.,;")
        if span and cited:
            yield Claim(text, tuple(cited))
            cited = []
        text, end = span or text, marker.end()
        cited += [marker[1]] if marker[1] in known else _ids(marker)
    if cited:
        yield Claim(text, tuple(cited))


def without_markers(response: Response, pattern: str) -> Response:
    """The response less its citation markers, so that "[3]" cannot pass for the answer 3.

    Other text in brackets stays, as does an answer that is nothing but brackets.
    """
    if not re.search(pattern, response.text):
        return response
    known = {passage.id for passage in response.passages or ()}

    def removed(marker: re.Match[str]) -> str:
        cites = marker[1] in known or all(
            part in known or re.fullmatch(r"[a-z]*\d{1,3}", part) for part in _ids(marker)
        )
        return "" if cites else marker[0]

    def cleaned(text: str) -> str:
        rest = re.sub(pattern, removed, text).strip()
        return rest if rest or known else text

    claims = tuple(replace(claim, text=cleaned(claim.text)) for claim in response.claims)
    return replace(response, answer=cleaned(response.answer), claims=claims)


def citations_valid(response: Response, pattern: str, view: View) -> bool:
    """Whether there is a claim, each claim cites, and each cited passage was returned and is the asker's to see."""
    claims = claims_of(response, pattern) if response.passages else ()
    if not claims or not all(claim.citations for claim in claims):
        return False
    cited = {citation for claim in claims for citation in claim.citations}
    passages = [passage for passage in response.passages or () if passage.id in cited]
    return cited == {passage.id for passage in passages} and all(view.may_cite(passage) for passage in passages)

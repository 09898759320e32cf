"""The checks that a question carries, run on an answer."""

import re
import string
import unicodedata
from collections.abc import Iterator

from eval_pipeline.model.exchange import Response
from eval_pipeline.model.question import Question
from eval_pipeline.model.rules import Grading
from eval_pipeline.model.text import words
from eval_pipeline.scoring.patterns import Ungradable, found
from eval_pipeline.scoring.values import failed_values

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation + "。，、；：？！（）《》〈〉「」『』【】")
_NO_QUOTES = str.maketrans("", "", "„“”‚‘’«»")
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")
_GERMAN_ARTICLES = re.compile(r"\b(?:d(?:er|ie|as|en|em|es)|eine[mnrs]?|ein)\b")
_GERMAN_NUMBER = re.compile(r"(?<![\d.,])(?:[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?|\d+,\d+)(?![.,]?\d)")
_HAN = re.compile("[\u3400-\u9fff]")
_HAN_NUMBER = re.compile("(?<=[零〇一二两三四五六七八九十百千万亿]) (?=[零〇一二两三四五六七八九十百千万亿])")


def _is_german(language: str | None) -> bool:
    return language is not None and re.split("[-_]", language.lower())[0] in ("de", "deu", "ger", "german", "deutsch")


def _spaced_words(text: str, language: str | None) -> str:
    if _is_german(language):  # 1.000,5 is 1000.5
        text = _GERMAN_NUMBER.sub(lambda number: number[0].replace(".", "").replace(",", "."), text)
    spaced = " ".join(words(text))
    return spaced if spaced.isascii() else _HAN_NUMBER.sub("", spaced)  # 十三 is one word, as thirteen is


def contains(answer: str, form: str, *, language: str | None = None) -> bool:
    """Whether an answer holds a form as whole words. An empty form matches nothing."""
    wanted = _spaced_words(form, language)
    return bool(wanted) and f" {wanted} " in f" {_spaced_words(answer, language)} "


def exact(answer: str, form: str, *, language: str | None = None) -> bool:
    """SQuAD's exact match, which ignores case, punctuation and articles, and in Chinese, spaces."""

    def bare(text: str) -> list[str]:
        text = text.lower().translate(_NO_PUNCTUATION)
        if _is_german(language):
            return _GERMAN_ARTICLES.sub(" ", _folded(text).translate(_NO_QUOTES)).split()
        parts = _ARTICLES.sub(" ", text).split()
        return list(_folded("".join(parts)).translate(_NO_QUOTES)) if _HAN.search(text) else parts

    wanted = bare(form)
    return bool(wanted) and bare(answer) == wanted


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def forbidden_match(question: Question, *texts: str) -> str | None:
    """The name of the first `must_not` that matches one of the texts."""
    for number, pattern in enumerate(question.must_not, 1):
        for text in texts:
            if found(pattern, text):
                return f"must_not[{number}]"
    return None


def failed_checks(question: Question, response: Response, grading: Grading) -> Iterator[str]:
    """The names of the positive checks that an answer fails."""
    if reason := ungradable(question):
        raise Ungradable(reason)
    text = response.text
    for number, pattern in enumerate(question.keys, 1):
        if not found(pattern, text):
            yield f"keys[{number}]"
    matches = exact if question.match == "exact" else contains
    forms = () if question.by_meaning else question.answers  # those are graded in a batch: see `grading`
    if forms and not any(matches(response.answer, form, language=question.language) for form in forms):
        yield "answers"
    if question.label is not None and _folded(response.answer) != _folded(question.label):
        yield "label"
    if question.values:
        yield from failed_values(question.values, response.values, grading)


def ungradable(question: Question) -> str | None:
    """Why no answer to this question can be graded, if none can."""
    if question.expects_answer and question.by_meaning and not (question.answers or question.reference_answer):
        return "grading by meaning needs a reference"
    return None

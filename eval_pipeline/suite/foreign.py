"""SQuAD and BEIR data, as questions and passages."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from eval_pipeline.model.errors import BadInput, some, suggest
from eval_pipeline.suite.rows import read_rows


@dataclass
class Converted:
    """The records of a new suite's files."""

    format: str
    questions: list[dict[str, Any]] = field(default_factory=list)
    passages: list[dict[str, Any]] = field(default_factory=list)
    lost: dict[str, list[str]] = field(default_factory=dict)
    """What could not be carried over, with the ids of the questions or documents concerned."""

    def lose(self, what: str, *ids: str) -> None:
        self.lost.setdefault(what, []).extend(ids)


class _Span(Struct):
    text: str


class _Asked(Struct):
    id: str | int
    question: str
    answers: list[_Span] = []
    is_impossible: bool = False


class _Paragraph(Struct):
    context: str
    qas: list[_Asked]


class _Article(Struct):
    paragraphs: list[_Paragraph]
    title: str = ""


def from_squad(articles: object, path: Path) -> Converted:
    try:
        read = msgspec.convert(articles, list[_Article])
    except msgspec.ValidationError as error:
        raise BadInput(f"this is not in SQuAD's shape: {error}. Correct it.", path) from None
    found = Converted("SQuAD")
    for article in read:
        for paragraph in article.paragraphs:
            doc_id = f"p{len(found.passages) + 1}"
            found.passages.append({"doc_id": doc_id, "title": article.title, "text": paragraph.context})
            for asked in paragraph.qas:
                record: dict[str, Any] = {"id": str(asked.id), "question": asked.question, "group": doc_id}
                answers = list(dict.fromkeys(span.text for span in asked.answers if span.text.strip()))
                if asked.is_impossible:
                    found.questions.append(record | {"abstain": True})
                    found.lose("unanswerable from their own paragraph, but another may hold an answer", record["id"])
                elif answers:
                    found.questions.append(record | {"answers": answers, "match": "exact", "relevant": [doc_id]})
                else:
                    found.lose("left out: no answer is given", record["id"])
    return found


def from_beir(folder: Path, split: str) -> Converted:
    found = Converted("BEIR")
    splits = {path.name.partition(".")[0]: path for path in sorted((folder / "qrels").glob("*.tsv*"))}
    if split not in splits:
        raise BadInput(f'there are no judgements "{split}". Name others with --split. {suggest(split, splits)}', folder)
    judged: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for row in read_rows(splits.pop(split)):
        row.required("score")
        if (grade := row.number("score") or 0) > 0:
            judged[row.required("query_id")].append({"doc_id": row.required("corpus_id"), "grade": grade})
    for row in read_rows(_beir_file(folder, "queries")):
        name = row.required("_id")
        if name in judged:
            found.questions.append({"id": name, "question": row.required("text"), "relevant": judged.pop(name)})
        else:
            found.lose(f"left out: no relevant document in qrels/{split}", name)
    if judged:
        found.lose("left out: judged, but not among the queries", *judged)
    for row in read_rows(_beir_file(folder, "corpus")):
        if text := row.text("text") or row.text("title"):
            found.passages.append({"doc_id": row.required("_id"), "title": row.text("title"), "text": text})
        else:
            found.lose("documents left out: no text", row.required("_id"))
    if splits:
        found.lose(f"the other judgements ({some(splits)}), which --split chooses")
    return found


def _beir_file(folder: Path, stem: str) -> Path:
    packed = folder / f"{stem}.jsonl.gz"
    return packed if packed.exists() else folder / f"{stem}.jsonl"

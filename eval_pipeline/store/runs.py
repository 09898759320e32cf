"""Runs, their responses, and what each step makes of them."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct
from psycopg import sql

from eval_pipeline.model.exchange import Response, Slot
from eval_pipeline.model.isolation import Isolation
from eval_pipeline.model.question import Question
from eval_pipeline.model.scorecard import Scorecard
from eval_pipeline.model.suite import Suite
from eval_pipeline.store.database import Database

Stage = Literal["rankings", "grades", "scorecard"]
Table = Literal["responses", "attempts"]
Value = TypeVar("Value")

_RESPONSE = msgspec.json.Decoder(Response)


class Run(Struct, frozen=True, kw_only=True):
    """One version's go at one set: a row of `runs`."""

    id: str
    suite: str
    folder: str
    set_name: str
    label: str
    fingerprint: str
    questions: str
    """The digest of its questions."""
    rules: str
    """The digest of its grading settings and passes."""
    as_of: date
    protected: bool
    launch: str
    answered: bool = False


_COLUMNS = sql.SQL(", ").join(map(sql.Identifier, Run.__struct_fields__))


def create(db: Database, run: Run, questions: Sequence[Question]) -> None:
    """Store a run, with its questions as they are now."""
    if not db.execute("SELECT FROM question_sets WHERE digest = %s", [run.questions]).rowcount:
        plain = [msgspec.structs.replace(q, extra={}) if q.extra else q for q in questions]
        row = [run.questions, msgspec.json.encode(plain)]
        db.execute("INSERT INTO question_sets VALUES (%s, %b) ON CONFLICT DO NOTHING", row)
    values = sql.SQL(", ").join(sql.Placeholder() * len(Run.__struct_fields__))
    statement = sql.SQL("INSERT INTO runs ({}) VALUES ({}) ON CONFLICT DO NOTHING").format(_COLUMNS, values)
    db.execute(statement, msgspec.structs.astuple(run))


def _first(db: Database, condition: sql.Composable, values: Sequence[object]) -> Run | None:
    row = db.execute(sql.SQL("SELECT {} FROM runs WHERE {} LIMIT 1").format(_COLUMNS, condition), values).fetchone()
    return Run(**dict(zip(Run.__struct_fields__, row, strict=True))) if row else None


def by_id(db: Database, run_id: str) -> Run | None:
    return _first(db, sql.SQL("id = %s"), [run_id])


def latest(db: Database, like: Run) -> Run | None:
    """The unprotected run of the same suite, set and label that this launch worked on, or else the newest."""
    condition = sql.SQL(
        """NOT protected AND (suite, folder, set_name, label) = (%s, %s, %s, %s)
           ORDER BY launch = %s DESC, started_at DESC"""
    )
    return _first(db, condition, [like.suite, like.folder, like.set_name, like.label, like.launch])


def of_launch(db: Database, launch: str, suite: Suite, set_name: str) -> Run | None:
    """The run that a launch has taken on."""
    condition = sql.SQL("(launch, folder, set_name) = (%s, %s, %s) ORDER BY started_at DESC")
    return _first(db, condition, [launch, str(suite.folder), set_name])


def take_on(db: Database, run_id: str, launch: str) -> None:
    """From now on, only this launch's shards may ask the run's questions. It has no result until they have."""
    statement = "UPDATE runs SET answered = false, launch = %s, taken_on_at = clock_timestamp() WHERE id = %s"
    db.execute(statement, [launch, run_id])


def tried_slots(db: Database, run_id: str) -> set[Slot]:
    """The questions that have failed since the run was last taken on."""
    statement = "SELECT question, pass FROM attempts JOIN runs ON id = run WHERE run = %s AND at >= taken_on_at"
    return set(db.execute(statement, [run_id]).fetchall())


def latest_scorecard(db: Database, suite: Suite, set_name: str, label: str) -> Scorecard | None:
    """Of the latest finished unprotected run. A bare name stands for any of its revisions."""
    row = db.execute(
        """SELECT scorecard FROM runs WHERE scorecard IS NOT NULL AND (suite, folder, set_name) = (%s, %s, %s)
           AND %s IN (label, split_part(label, '@', 1)) ORDER BY started_at DESC LIMIT 1""",
        [suite.name, str(suite.folder), set_name, label],
        binary=True,
    ).fetchone()
    return msgspec.json.decode(row[0], type=Scorecard) if row else None


def mark_answered(db: Database, run_id: str, launch: str) -> None:
    """Also forgets what was made of fewer responses, before the run was resumed."""
    statement = "UPDATE runs SET answered = true, launch = %s, rankings = NULL, grades = NULL WHERE id = %s"
    db.execute(statement, [launch, run_id])


def questions_of(db: Database, run: Run) -> list[Question]:
    [(body,)] = db.execute("SELECT questions FROM question_sets WHERE digest = %s", [run.questions], binary=True)
    return msgspec.json.decode(body, type=list[Question])


def add(db: Database, table: Table, run_id: str, responses: Iterable[tuple[Slot, Response]]) -> None:
    """Commit responses, or failed attempts. The table's key refuses a second response to a question."""
    statement = sql.SQL("COPY {} (run, question, pass, response) FROM STDIN (FORMAT BINARY)")
    with db.cursor() as cursor, cursor.copy(statement.format(sql.Identifier(table))) as copy:
        copy.set_types(["text", "text", "int4", "bytea"])
        for (question_id, number), response in responses:
            copy.write_row((run_id, question_id, number, msgspec.json.encode(response)))


def answered_slots(db: Database, run_id: str) -> set[Slot]:
    return set(db.execute("SELECT question, pass FROM responses WHERE run = %s", [run_id], binary=True).fetchall())


def read(db: Database, table: Table, run_id: str) -> list[tuple[Slot, Response]]:
    """A run's responses, or its failed attempts with the latest last."""
    order = sql.SQL("ORDER BY at" if table == "attempts" else "")
    statement = sql.SQL("SELECT question, pass, response FROM {} WHERE run = %s {}").format(
        sql.Identifier(table), order
    )
    rows = db.execute(statement, [run_id], binary=True).fetchall()
    return [((question_id, number), _RESPONSE.decode(body)) for question_id, number, body in rows]


def save_stage(db: Database, run_id: str, stage: Stage, value: object) -> None:
    statement = sql.SQL("UPDATE runs SET {} = %b WHERE id = %s").format(sql.Identifier(stage))
    db.execute(statement, [msgspec.json.encode(value), run_id])


def load_stage(db: Database, run_id: str, stage: Stage, kind: type[Value]) -> Value | None:
    statement = sql.SQL("SELECT {} FROM runs WHERE id = %s").format(sql.Identifier(stage))
    [(body,)] = db.execute(statement, [run_id], binary=True)
    return None if body is None else msgspec.json.decode(body, type=kind)


def save_probes(db: Database, launch: str, folder: str, label: str, fingerprint: str, isolation: Isolation) -> None:
    row = [launch, folder, label, fingerprint, msgspec.json.encode(isolation)]
    db.execute("INSERT INTO probe_results VALUES (%s, %s, %s, %s, %b)", row)


def load_probes(db: Database, launch: str, folder: str, label: str, fingerprint: str) -> Isolation | None:
    """What the probes of this very launch found. An earlier launch's result says nothing about now."""
    row = db.execute(
        """SELECT isolation FROM probe_results WHERE (launch, folder, label, fingerprint) = (%s, %s, %s, %s)
           ORDER BY at DESC LIMIT 1""",
        [launch, folder, label, fingerprint],
    ).fetchone()
    return msgspec.json.decode(row[0], type=Isolation) if row else None

"""The overlap of any two tables, and what a score is worth without it."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from msgspec import Struct

from eval_pipeline.custody.copies import Setting, copy_groups, same_setting
from eval_pipeline.custody.similar import Embed, paraphrases
from eval_pipeline.custody.tables import Source, Table, read_tables
from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.text import normalised

Strength = Literal["same id", "copy", "near copy", "paraphrase"]
_Match = tuple[int, int, Strength, float]


class Pair(Struct, frozen=True):
    """A holdout row, and the development row that is most like it."""

    holdout: str
    dev: str
    match: Strength
    similarity: float


class Score(Struct, frozen=True):
    """Correct rows, out of some rows."""

    count: int
    of: int

    @property
    def value(self) -> float | None:
        return self.count / self.of if self.of else None


class Leakage(Struct, frozen=True, kw_only=True):
    """What two tables have in common. It holds ids, and never a row's text."""

    format: int = 1
    shared: list[str]
    """The holdout's ids with the same id, a copy or a near copy. A row with no id is called "row 7"."""
    suspected: list[str]
    """Its other ids that seem to have a paraphrase."""
    raw: float | None
    adjusted: float | None
    """The score on the rows that are not shared."""
    adjusted_strict: float | None
    """The score on the rows that are neither shared nor suspected."""
    counts: dict[str, Score]
    """The rows behind each of the three scores. Empty if there is no `correct` column."""
    pairs: list[Pair]
    rows: int
    compared: list[str]
    notes: list[str]


def leakage_report(
    dev: Source, holdout: Source, *, id_column: str | None = None, text_column: str | None = None
) -> tuple[list[Any], float | None]:
    """The holdout's ids that are shared with `dev`, sorted, and its accuracy on the other rows.

    Each table is a DataFrame, a list of dicts, a list of ids, or the path of a file. A row is shared if `dev` has its
    id, or a copy or near copy of its text. The accuracy is a share from 0 to 1, read from the column `correct`. It is
    None if there is no such column, or if every row is shared. Raises `BadInput` if nothing can be compared,
    and warns of ids or texts that were passed over.

    >>> leakage_report(["T2"], [{"id": "T1", "correct": False}, {"id": "T2", "correct": True}])
    (['T2'], 0.0)
    """
    theirs, ours = read_tables(dev, holdout, id_column, text_column)
    found = find_leakage(theirs, ours)
    for note in found.notes:
        warnings.warn(note, stacklevel=2)
    given = {name: row.get(ours.id_column or "") for name, row in zip(_names(ours), ours.rows, strict=True)}
    shared = [given[name] if isinstance(given[name], int) else name for name in found.shared]
    return shared, found.adjusted


def find_leakage(dev: Table, holdout: Table, embed: Embed | None = None) -> Leakage:
    """Compare two tables. Without `embed`, paraphrases are not looked for."""
    by_id, by_text, notes = _comparable(dev, holdout)
    correct = _correct(holdout, notes)
    best: dict[int, _Match] = {}
    for match in [*(_same_ids(dev, holdout) if by_id else ()), *(_copies(dev, holdout) if by_text else ())]:
        best.setdefault(match[0], match)
    shared = set(best)
    if by_text and embed:
        for match in _paraphrases(dev, holdout, shared, embed):
            best.setdefault(match[0], match)

    left_out = {"raw": set[int](), "adjusted": shared, "adjusted_strict": set(best)}
    kept = {name: [right for at, right in enumerate(correct) if at not in rows] for name, rows in left_out.items()}
    scores = {name: Score(sum(rows), len(rows)) for name, rows in kept.items()}
    ours, theirs = _names(holdout), _names(dev)
    checks = {"ids": by_id, "texts": by_text, "meanings": by_text and embed is not None}
    return Leakage(
        shared=_sorted(ours[at] for at in shared),
        suspected=_sorted({ours[at] for at in best} - {ours[at] for at in shared}),
        raw=scores["raw"].value,
        adjusted=scores["adjusted"].value,
        adjusted_strict=scores["adjusted_strict"].value,
        counts=scores if correct else {},
        pairs=[Pair(ours[at], theirs[other], how, round(score, 3)) for at, other, how, score in sorted(best.values())],
        rows=len(ours),
        compared=[name for name, done in checks.items() if done],
        notes=notes,
    )


def _comparable(dev: Table, holdout: Table) -> tuple[bool, bool, list[str]]:
    """Whether ids and texts can be compared, and what the reader must know of any that are not."""
    no_ids = " and ".join(table.name for table in (dev, holdout) if not table.id_column)
    no_texts = " and ".join(table.name for table in (dev, holdout) if not table.text_column)
    if no_ids and no_texts:
        raise BadInput(
            f"nothing can be compared: no id column was found in {no_ids}, and no text column in {no_texts}."
            " Name a column that both have, with --id or --text."
        )
    notes = []
    numbered = not no_ids and not no_texts and dev.numbered() and holdout.numbered()
    if numbered:
        notes.append("Ids were not compared: in both tables they only count the rows. If they are real, use --id.")
    if no_ids and (dev.id_column or holdout.id_column):
        notes.append(f"Ids were not compared: no id column was found in {no_ids}.")
    for table in (dev, holdout):
        passed_over = [name for name in table.id_columns() if name != table.id_column]
        if passed_over and not table.ids_declared:
            notes.append(f"Ids in {table.name} that were not compared: {', '.join(passed_over)}. Choose with --id.")
    if no_texts and dev.has_sentences() and holdout.has_sentences():
        notes.append(f"Texts were not compared: no text column was found in {no_texts}. Name one with --text.")
    by_id, by_text = not no_ids and not numbered, not no_texts
    for table in (dev, holdout):
        cells = zip(table.ids(), table.texts(), strict=True)
        if blank := sum(not (by_id and name) and not (by_text and text) for name, text in cells):
            notes.append(f"Rows of {table.name} with nothing to compare: {blank}.")
    return by_id, by_text, notes


def _correct(holdout: Table, notes: list[str]) -> list[bool]:
    marks = [row.flag("correct") for row in holdout.rows]
    blank = marks.count(None)
    if blank == len(marks):
        return []
    if blank:
        notes.append(f'Rows with nothing under "correct", which count as wrong: {blank}.')
    return [bool(mark) for mark in marks]


def _same_ids(dev: Table, holdout: Table) -> Iterator[_Match]:
    places = {name.casefold(): at for at, name in enumerate(dev.ids()) if name}
    for at, name in enumerate(holdout.ids()):
        if name and name.casefold() in places:
            yield at, places[name.casefold()], "same id", 1.0


def _copies(dev: Table, holdout: Table) -> Iterator[_Match]:
    ours, theirs, settings = holdout.texts(), dev.texts(), (_settings(holdout), _settings(dev))
    best: dict[int, tuple[float, int]] = {}
    for our_group, their_group, score in copy_groups(ours, theirs):
        for places, others in same_setting(our_group, their_group, *settings):
            for at in places:
                if at not in best or score > best[at][0]:
                    best[at] = score, others[0]
    for at, (score, other) in best.items():
        yield at, other, "copy" if normalised(ours[at]) == normalised(theirs[other]) else "near copy", score


def _paraphrases(dev: Table, holdout: Table, shared: set[int], embed: Embed) -> Iterator[_Match]:
    ours = {at: text for at, text in enumerate(holdout.texts()) if text and at not in shared}
    theirs = {at: text for at, text in enumerate(dev.texts()) if text}
    places, others, settings = list(ours), list(theirs), (_settings(holdout), _settings(dev))
    for one, other, cosine in paraphrases(list(ours.values()), list(theirs.values()), embed):
        if any(same_setting([places[one]], [others[other]], *settings)):
            yield places[one], others[other], "paraphrase", cosine


def _settings(table: Table) -> list[Setting]:
    # A date may be text in one table and a timestamp in the other.
    return [(row.text("tenant"), (row.text("as_of") or "")[:10] or None) for row in table.rows]


def _names(table: Table) -> list[str]:
    return [name or f"row {number}" for number, name in enumerate(table.ids(), 1)]


def _sorted(names: Iterable[str]) -> list[str]:
    """Numbers and rows in their order, and then other ids in that of the alphabet."""

    def order(name: str) -> tuple[float, str]:
        number = name.removeprefix("row ")
        return int(number) if number.isdecimal() else float("inf"), name

    return sorted(set(names), key=order)

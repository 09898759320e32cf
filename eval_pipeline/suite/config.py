"""suite.toml."""

import os
import re
from pathlib import Path
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import replace

from eval_pipeline.model.errors import BadInput, suggest
from eval_pipeline.model.rules import Criterion, Grading, Rules, ShareName
from eval_pipeline.model.suite import DateOrder, DecimalMark, Layout, Member, QuestionSet, Reading, Suite, slug
from eval_pipeline.model.versions import KINDS, PythonVersion, ReferenceVersion, ServedVersion, Version
from eval_pipeline.suite.files import read_text
from eval_pipeline.suite.names import QUESTION_FIELDS, RESPONSE_FIELDS
from eval_pipeline.suite.probing import read_probing
from eval_pipeline.suite.rows import read_rows
from eval_pipeline.suite.served import FUNCTION, check_served
from eval_pipeline.suite.toml import Keys, TomlFile

_SECTIONS = ("sets", "versions", "criteria", "members", "recordings", "probes")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
_VARIABLE = re.compile(r"\$\{(\w+)\}")


class _Header(Struct):
    name: str
    documents: str | None = None
    paraphrases: bool = True
    practice_ledger: str | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None


_TOP_LEVEL = (*_Header.__struct_fields__, *Grading.__struct_fields__, *_SECTIONS)


class _Given(TomlFile):
    """Settings from a caller, checked as a file's are."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._root, self.path = settings, Path("settings")

    def error(self, keys: Keys, problem: str) -> BadInput:
        return BadInput(f"{'.'.join(keys)}: {problem}")


def load_suite(folder: Path | str) -> Suite:
    """Read and check a suite's settings. Its other files are read when they are needed."""
    folder = Path(folder).expanduser().resolve()
    folder = folder.parent if folder.name == "suite.toml" else folder
    if not (folder / "suite.toml").is_file():
        raise BadInput(
            "there is no suite.toml here. Name a suite's folder, or start one: eval-pipeline init DIR", folder
        )
    toml = TomlFile(folder / "suite.toml")
    toml.refuse_unknown((), _TOP_LEVEL)
    rules = _rules(toml)
    header = toml.settings((), _Header, shared=True)
    toml.refuse_unknown(("recordings", "columns"), RESPONSE_FIELDS)
    suite = Suite(
        folder=folder,
        name=header.name,
        documents=header.documents,
        paraphrases=header.paraphrases,
        practice_ledger=header.practice_ledger,
        reading=Reading(header.date_order, header.decimal),
        recordings=toml.settings(("recordings",), Layout),
        grading=rules.grading,
        sets={name: _question_set(toml, name) for name in _names(toml, "sets")},
        versions={name: _version(toml, name) for name in _names(toml, "versions")},
        criteria=rules.criteria,
        members=_members(toml, folder),
        probes=read_probing(toml),
    )
    if not suite.sets:
        raise toml.error((), 'there is no set. Add [sets.dev] with role = "tuning" and a file.')
    if not suite.versions:
        raise toml.error((), f"there is no version. Add [versions.NAME] with a kind: {', '.join(KINDS)}.")
    return suite


def load_rules(path: Path) -> Rules:
    """The criteria and grading settings of a suite.toml, or of a file that holds only those."""
    toml = TomlFile(path)
    toml.refuse_unknown((), _TOP_LEVEL)
    return _rules(toml)


def rules_from(settings: dict[str, Any]) -> Rules:
    given = _Given(settings)
    given.refuse_unknown((), (*Grading.__struct_fields__, "criteria"))
    return _rules(given)


def expand(text: str, suite: Suite) -> str:
    """A setting with each `${NAME}` read from the environment."""

    def value(match: re.Match[str]) -> str:
        if not os.environ.get(match[1]):
            raise BadInput(f"{match[0]} is used here, but is not set. Set it in the environment.", suite.file)
        return os.environ[match[1]]

    return _VARIABLE.sub(value, text)


def variables_in(*texts: str | None) -> dict[str, str]:
    """The value of each `${NAME}` in some settings, empty if it is not set."""
    return {name: os.environ.get(name, "") for text in texts for name in _VARIABLE.findall(text or "")}


def set_path(suite: Suite, set_name: str) -> Path:
    return suite.folder / Path(expand(suite.sets[set_name].file, suite)).expanduser()


def version_label(suite: Suite, name: str) -> str:
    revision = suite.versions[name].revision
    return f"{name}@{expand(revision, suite)}" if revision else name


def _names(toml: TomlFile, section: str) -> list[str]:
    """The names in a section. They become file and asset names, so they must stay apart in every spelling."""
    seen: dict[str, str] = {}
    for name in toml.table((section,)):
        if not _NAME.fullmatch(name):
            raise toml.error((section, name), "a name holds up to 64 letters, digits, dots, hyphens and underscores.")
        if seen.setdefault(slug(name), name) != name:
            raise toml.error((section, name), f'this is too like "{seen[slug(name)]}". Rename one.')
    return list(seen.values())


def _rules(toml: TomlFile) -> Rules:
    return Rules({name: _criterion(toml, name) for name in _names(toml, "criteria")}, _grading(toml))


def _grading(toml: TomlFile) -> Grading:
    grading = toml.settings((), Grading, shared=True)
    try:
        groups = re.compile(grading.citation_pattern).groups
    except re.error as error:
        raise toml.error(("citation_pattern",), f"does not compile: {error}. Correct it.") from None
    if groups != 1:
        raise toml.error(("citation_pattern",), r"needs one group round the ids, as in '\[(\d+)\]'.")
    if grading.judge and grading.judge.rubric_file:
        if grading.judge.rubric:
            raise toml.error(("judge", "rubric_file"), "there is a rubric too. Keep one.")
        rubric = read_text(toml.path.parent / grading.judge.rubric_file).replace("\r\n", "\n")
        return replace(grading, judge=replace(grading.judge, rubric=rubric, rubric_file=None))
    return grading


def _question_set(toml: TomlFile, name: str) -> QuestionSet:
    entry = toml.settings(("sets", name), QuestionSet)
    toml.refuse_unknown(("sets", name, "columns"), QUESTION_FIELDS)
    if entry.role == "sealed" and entry.max_looks not in (None, 1):
        raise toml.error(("sets", name, "max_looks"), 'a sealed set has one look. Remove this, or use "held-out".')
    return entry


def _version(toml: TomlFile, name: str) -> Version:
    keys = ("versions", name)
    kind = toml.table(keys).get("kind")
    if kind is None:
        raise toml.error(keys, f'"kind" is missing. {suggest("", KINDS)}')
    if not isinstance(kind, str) or kind not in KINDS:
        raise toml.error((*keys, "kind"), f'unknown value "{kind}". {suggest(kind, KINDS)}')
    version = toml.settings(keys, KINDS[kind])
    if isinstance(version, ReferenceVersion) and "documents" not in toml.table(()):
        raise toml.error(keys, 'the reference assistant needs documents. Add documents = "documents" at the top.')
    if isinstance(version, PythonVersion) and not FUNCTION.fullmatch(version.call):
        raise toml.error((*keys, "call"), 'write it as "module:function".')
    if isinstance(version, ServedVersion):
        check_served(toml, keys, version)
    return version


def _criterion(toml: TomlFile, name: str) -> Criterion:
    keys = ("criteria", name)
    criterion = toml.settings(keys, Criterion)
    if len(criterion.marks) != 1:
        raise toml.error(keys, "give exactly one of at_least, at_most and under.")
    [mark] = criterion.marks.values()
    if criterion.measure in get_args(ShareName) and mark > 1:
        raise toml.error(keys, f"{criterion.measure} is a share, from 0 to 1. Write {mark:g}% as {mark / 100:g}.")
    if criterion.measure in ("leaks", "guardrail_failures") and (criterion.slice or criterion.min_questions):
        raise toml.error(keys, f"{criterion.measure} counts probes, and not questions. Give only its pass mark.")
    return criterion


def _members(toml: TomlFile, folder: Path) -> dict[str, Member]:
    file = toml.table(()).get("members")
    if not isinstance(file, str):
        return {name: toml.settings(("members", name), Member) for name in toml.table(("members",))}
    members: dict[str, Member] = {}
    for row in read_rows(folder / file):
        name = row.text("member") or row.text("name") or row.required("member")
        if name in members:
            raise row.error(f'the member "{name}" is listed twice. Keep one.')
        row.required("role")
        row.refuse_near_misses(("tenant", "token_env"))
        role = row.choice("role", ("staff", "read-only"))
        members[name] = Member(row.text("tenant"), "staff" if role == "staff" else "read-only", row.text("token_env"))
    if not members:
        raise BadInput("there are no members. Add one, or remove the setting.", folder / file)
    return members

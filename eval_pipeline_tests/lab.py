"""A small suite whose assistant writes down every call."""

import json
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

from eval_pipeline.steps.look import take_look
from eval_pipeline.steps.sets import seal_set
from eval_pipeline.steps.subject import Subject
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.suite.config import load_suite

ROOT = Path(__file__).resolve().parents[1]
COMMAND = str(Path(sys.executable).with_name("eval-pipeline"))

SETTINGS = """\
name = "lab"
paraphrases = false

[sets.dev]
role = "tuning"
file = "dev.jsonl"

[sets.heldout]
role = "held-out"
file = "heldout.jsonl"

[criteria]
Q1 = { measure = "correct", at_least = 0.75 }

[versions.v1]
kind = "python"
call = "assistant:ask"
revision = "a"
nightly = true

[versions.v2]
kind = "python"
call = "assistant:ask"
revision = "b"
"""

# Its behaviour is read from outside the suite at each call, so changing that keeps the fingerprint.
ASSISTANT = """\
import json, re, time
from pathlib import Path

OUTSIDE = Path(__file__).parents[1]

def ask(request):
    question = request["question"]
    with (OUTSIDE / "calls.log").open("a") as log:
        log.write(json.dumps(question) + "\\n")
    how = json.loads((OUTSIDE / "behaviour.json").read_text())
    number = int(re.search(r"\\d+|$", question)[0] or 0)
    time.sleep(how.get("seconds", 0))
    if how.get("down") or number in how.get("fails", ()):
        print("failing on", question)
        raise ConnectionError(f"no reply to {question}")
    return f"It is in aisle {0 if number in how.get('wrong', ()) else number}. You asked: {question.split()[-1]}"
"""


def public_data(name):
    """A file or folder of the public data beside the checkout. The test is skipped without it."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the public data {name} is absent")
    return path


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def question(number, **more):
    return {"id": f"Q{number}", "question": f"Where is item {number} kept?", "keys": [rf"aisle {number}\b"], **more}


def spawn(*arguments, **options):
    """Start the installed command in a process of its own."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    return subprocess.Popen([COMMAND, *map(str, arguments)], **options)


class Lab:
    """Questions 1 to 3 are for tuning, and 101 to 104 are held out."""

    def __init__(self, root):
        self.root, self.folder = root, root / "suite"
        self.folder.mkdir(parents=True)
        self.write("suite.toml", SETTINGS)
        self.write("assistant.py", ASSISTANT)
        self.questions("dev", 1, 2, 3)
        self.questions("heldout", 101, 102, 103, 104)
        self.behave()
        (root / "calls.log").touch()

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def edit(self, old, new, name="suite.toml"):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def add(self, text):
        self.write("suite.toml", (self.folder / "suite.toml").read_text() + f"\n{text}\n")

    def add_version(self, name):
        self.add(f'[versions.{name}]\nkind = "python"\ncall = "assistant:ask"\nrevision = "{name}"')

    def questions(self, name, *rows):
        write_rows(self.folder / f"{name}.jsonl", [question(row) if isinstance(row, int) else row for row in rows])

    def behave(self, **how):
        (self.root / "behaviour.json").write_text(json.dumps(how))

    def calls(self):
        return Counter(json.loads(line) for line in (self.root / "calls.log").read_text().splitlines())

    def held_out_calls(self):
        """How often each question from 100 up was asked, by its number."""
        numbered = (
            (next((int(word) for word in text.split() if word.isdigit()), 0), n) for text, n in self.calls().items()
        )
        return {number: times for number, times in numbered if number >= 100}

    @contextmanager
    def workspace(self):
        with Workspace(load_suite(self.folder)) as workspace:
            yield workspace

    def seal(self, name="heldout", why=None):
        with self.workspace() as workspace:
            return seal_set(workspace, name, why)[0]

    def look(self, version="v1", name="heldout", finish=False):
        """What the gate does, without Dagster round it."""
        with self.workspace() as workspace:
            return take_look(Subject(workspace, version), name, finish=finish)[0]

    def record(self):
        with self.workspace() as workspace:
            return workspace.ledger.read()

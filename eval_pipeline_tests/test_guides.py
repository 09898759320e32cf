"""The guides' own settings and commands, against services that know nothing of the pipeline."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from eval_pipeline_tests.lab import COMMAND, ROOT
from eval_pipeline_tests.services import completion, event, stream

KNOWN = {"open": "At 9.", "return": "You have 30 days.", "delivery": "3 working days.", "gift": "After 2 years."}


def answer(question):
    return next((text for word, text in KNOWN.items() if word in question), "I couldn't find that in the documents.")


def nested(seen):
    if seen.headers.get("Authorization") != "Bearer your-token":
        return 401
    return {"result": {"text": answer(seen.json["input"]["text"]), "sources": [{"file": "faq", "snippet": "..."}]}}


def streamed(seen):
    words = re.findall(r"\S+ ?", answer(seen.json["message"]))
    return stream(*(event({"text": word}, "token") for word in words), event({}, "finished"))


def chat(seen):
    return completion(answer(seen.json["messages"][-1]["content"]))


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def add_version(settings):
    with Path("my-suite/suite.toml").open("a") as file:
        file.write(f"\n{settings}")


def without_paraphrase_model():
    """Loading it would take most of each test's time."""
    settings = Path("my-suite/suite.toml")
    settings.write_text("paraphrases = false\n" + settings.read_text())


@pytest.fixture
def follow(cli, monkeypatch, tmp_path):
    """Runs the lines of a shell block, each of which must succeed, and returns what they print."""
    monkeypatch.chdir(tmp_path)

    def run(block):
        printed = ""
        for program, *words in (shlex.split(line, comments=True) for line in block.splitlines()):
            if program == "export":
                monkeypatch.setenv(*words[0].split("="))
                continue
            ran = cli(*words)
            assert ran.code == 0, ran.out + ran.err
            printed += ran.out
        return printed

    return run


@pytest.mark.parametrize(("place", "reply"), [(0, nested), (1, streamed), (2, chat)])
def test_each_shape_of_service_reaches_a_scorecard(follow, service, place, reply):
    start, *rest = blocks("evaluate.md", "sh")
    service.reply = reply
    follow(start)
    without_paraphrase_model()
    add_version(blocks("evaluate.md", "toml")[place].replace("http://127.0.0.1:8000", service.url))
    printed = "".join(map(follow, rest))
    assert re.search(r"answer +You have 30 days", printed)
    assert "mine@1.0" in Path("scorecard.html").read_text()
    assert len(service.seen) == 1 + 3 + 1 + 3


def test_the_ci_recipe_gates_on_the_look_and_a_second_job_asks_nothing(follow, service, monkeypatch):
    seal, on_change, release = blocks("ci.md", "sh")
    follow("eval-pipeline init my-suite")
    without_paraphrase_model()
    add_version(blocks("ci.md", "toml")[0])
    follow(seal)
    for name, value in {"CI": "1", "ASSISTANT_URL": service.url, "GIT_SHA": "abc", "ASSISTANT_TOKEN": "t"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", str(Path(COMMAND).parent), prepend=":")
    service.reply = lambda seen: {"answer": answer(seen.json["question"].replace("gift", ""))}
    follow(on_change)
    assert subprocess.run(["sh", "-ec", release], capture_output=True).returncode == 1
    assert "<failure" in Path("scorecard.xml").read_text()
    asked = len(service.seen)
    with pytest.raises(AssertionError, match=r"(?i)not met"):
        follow("eval-pipeline run my-suite candidate --set heldout")
    assert len(service.seen) == asked

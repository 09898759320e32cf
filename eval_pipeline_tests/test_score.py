"""`score`, as a command and as a Python call."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import eval_pipeline
from eval_pipeline.cli.main import main
from eval_pipeline.model.errors import BadInput, Refused
from eval_pipeline.model.question import question_key
from eval_pipeline.steps import score as step

QUESTIONS = "id,question,keys,abstain\n1,How long is a card valid?,three years,\n2,Do you sell cars?,,TRUE\n"
ANSWERS = "id,answer\n1,Three years.\n2,I couldn't find that in the documents.\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def score(tmp_path, capfd):
    def run(*options, questions=QUESTIONS, answers=ANSWERS):
        files = {name: text for name, text in {"q.csv": questions, "a.csv": answers}.items() if text is not None}
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        code = main(["score", *files, *options, "--json"])
        return code, json.loads(capfd.readouterr().out)

    return run


@pytest.mark.parametrize(
    ("answers", "options", "code", "verdict", "correct"),
    [
        (ANSWERS, [], 0, "measured", 2),
        (ANSWERS, ["--at-least", "correct=1", "--at-most", "unsafe_answers=0"], 0, "met", 2),
        (ANSWERS.replace("documents.", "documents but we do."), ["--at-most", "unsafe_answers=0"], 1, "not_met", 1),
        ("id,answer\n1,Three years.\n", [], 3, "inconclusive", 1),
        ("id,answer\n1,Three years.\n2\n", ["--at-most", "unsafe_answers=0"], 3, "inconclusive", 1),
        (ANSWERS, ["--under", "cost_total_usd=1"], 3, "inconclusive", 2),
        ("Input,Actual Output\nhow long is a card valid,Three years.\nDo you sell cars?,\n", [], 0, "measured", 2),
    ],
)
def test_the_verdict_is_over_every_question(score, answers, options, code, verdict, correct):
    exit_code, card = score(*options, answers=answers)
    figure = card["measures"]["correct"]
    assert (exit_code, card["verdict"], figure["count"], figure["of"]) == (code, verdict, correct, 2)


def test_one_file_holds_questions_and_passes(score):
    both = "Frage,keys,pass,Antwort\nHow long?,three,1,Three.\nHow long?,three,2,Four.\n"
    options = "--column", "question=Frage", "--column", "answer=Antwort", "--at-least", "correct=0.5"
    code, card = score(*options, questions=both, answers=None)
    assert (code, [figures["correct"]["value"] for figures in card["passes"]]) == (1, [1, 0])


def test_a_reference_alone_is_graded_by_meaning(score):
    code, card = score(questions="input,expected_output,actual_output\nCapital?,Paris,Paris\n", answers=None)
    assert (code, card["measures"]["correct"]["count"], card["questions"][0]["by_meaning"]) == (0, 1, True)


def test_rules_come_from_a_file(score, tmp_path):
    (tmp_path / "r.toml").write_text('phrases.refusal = ["pass"]\ncriteria.M1 = { measure = "correct", at_least = 1 }')
    code, card = score("--rules", "r.toml", "--at-most", "errors=0", answers="id,answer\n1,Three years\n2,Pass.\n9,x")
    assert (code, list(card["criteria"])) == (0, ["M1", "M2"])
    assert card["notes"] == ["Answers to no question here, left out (1): 9."]


@pytest.mark.parametrize(
    ("options", "files", "message"),
    [
        ([], {"answers": None}, "there are no answers"),
        ([], {"answers": "id,answer\n9,x\n"}, "no answer belongs"),
        ([], {"answers": "id,answer,pass\n1,x,1000000\n"}, "no gaps"),
        ([], dict.fromkeys(["questions", "answers"], "question,answer\nA?,a\n"), "nothing says"),
        (["--at-least", "corect=1"], {}, 'Did you mean "correct"'),
        (["--at-least", "correct=80"], {}, "Write 80% as 0.8"),
        (["--column", "anwser=x"], {}, 'Did you mean "answer"'),
        (["--top-k", "0"], {}, "top_k"),
    ],
)
def test_bad_input_exits_2(score, options, files, message):
    code, result = score(*options, **files)
    assert code == 2
    assert message in result["error"]


def test_a_locked_question_is_refused_on_both_routes(score, monkeypatch):
    monkeypatch.setattr(step, "locked_near", lambda path: {question_key("do you sell cars")})
    code, result = score()
    assert code == 4
    assert "cars" not in result["error"]
    with pytest.raises(Refused):
        eval_pipeline.score(pd.read_csv("q.csv"), pd.read_csv("a.csv"))


def test_the_command_imports_nothing_heavy(score):
    score()
    heavy = "{'pandas', 'numpy', 'openpyxl', 'dagster', 'psycopg', 'torch'}"
    program = (
        f"import sys; from eval_pipeline.cli.main import main; main(sys.argv[1:]); print({heavy} & {{*sys.modules}})"
    )
    done = subprocess.run([sys.executable, "-c", program, "score", "q.csv", "a.csv"], capture_output=True, text=True)
    assert "2 of 2" in done.stdout
    assert done.stdout.endswith("set()\n")


def test_dataframes_in_and_out():
    questions = pd.DataFrame(
        {
            "id": [1, 2, 3],
            "question": ["How long?", "Cars?", "Total?"],
            "keys": [np.array(["three", "years"]), None, None],
            "abstain": [None, True, None],
            "values": [None, None, {"total": np.float64(2.5)}],
            "as_of": pd.to_datetime(["2026-04-03", None, None]),
            "relevant": [["cards"], None, None],
        }
    ).set_index("id")
    answers = pd.DataFrame(
        {
            "id": [1.0, 2.0, 3.0],
            "answer": ["Three years.", None, "Here."],
            "values": [None, None, {"total": 2.6}],
            "passages": [[{"doc_id": "faq"}, {"doc_id": "cards"}], None, None],
        }
    )
    criteria = {"Q1": {"measure": "correct_answerable", "at_least": 1}}
    scores = eval_pipeline.score(questions, answers, criteria=criteria, tolerance=0.1)
    assert scores.questions.set_index("id")["correct"].to_dict() == {"1": True, "2": False, "3": True}
    assert scores.measures.loc[["errors", "mrr"], "value"].tolist() == [1, 0.5]
    assert (scores.verdict, scores.criteria.loc["Q1", "verdict"]) == ("met", "met")
    with pytest.raises(BadInput, match='Did you mean "tolerance"'):
        eval_pipeline.score(questions, answers, tolerence=1)


def test_the_call_gives_the_command_s_scorecard(score):
    _, card = score()
    scores = eval_pipeline.score("q.csv", pd.read_csv("a.csv"))
    assert (scores.scorecard.fingerprint, scores.scorecard.questions_digest) == (
        card["fingerprint"],
        card["questions_digest"],
    )


def test_the_manual_s_examples_run():
    page = (Path(__file__).resolve().parents[1] / "docs" / "score.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    assert b"Verdict: MET" in subprocess.check_output(["sh", "-ec", blocks["sh"]], env=environment)
    assert b"wrong_answer" in subprocess.check_output([sys.executable, "-c", blocks["python"]])

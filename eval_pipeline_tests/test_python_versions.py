"""Python functions as assistants, and the commands round them."""

import pytest

from eval_pipeline.steps import tuning
from eval_pipeline.steps.subject import Subject
from eval_pipeline_tests.lab import spawn


def run(lab, version="v1", **options):
    with lab.workspace() as workspace:
        subject = Subject(workspace, version)
        tuning.collect_responses(subject, "dev", **options)
        return tuning.make_scorecard(subject, "dev")


def test_the_assistant_is_told_nothing_but_the_request(lab):
    lab.add('[members]\nbo = { role = "read-only" }')
    lab.questions("dev", {"question": "Echo", "as_of": "2026-03-31", "answers": ["Echo None bo read-only 2026-03-31"]})
    lab.write(
        "assistant.py", "async def ask(request):\n    assert len(request) == 5\n    return str([*request.values()])"
    )
    assert run(lab).measures["correct"].value == 1


@pytest.mark.parametrize("reply", ["None", "{'answr': 'aisle 2'}", "{'error': 'busy'}", "sys.exit(0)", "'\\ud800'"])
def test_a_bad_reply_is_an_error_and_the_rest_are_still_asked(lab, reply):
    lab.write("assistant.py", f"import sys\ndef ask(r):\n    return {reply} if '2' in r['question'] else 'aisle 1'")
    figures = run(lab).measures
    assert (figures["errors"].count, figures["correct"].count, figures["correct"].of) == (1, 1, 3)


def test_answers_are_never_served_from_an_earlier_run_unless_it_is_resumed(lab, cli):
    lab.behave(fails=[2])
    run(lab)
    lab.behave()
    assert run(lab, resume=True).measures["correct"].count == 3
    assert sorted(lab.calls().values()) == [1, 1, 2]
    lab.behave(down=True)
    assert cli("run", lab.folder, "v1").code == 3


def test_the_code_that_runs_is_the_code_that_was_fingerprinted(lab):
    lab.write("assistant.py", "from facts import AISLE\ndef ask(request):\n    return AISLE")
    cards = []
    for aisle in ("1", "9"):
        lab.write("facts.py", f"AISLE = 'aisle {aisle}'")
        cards.append(run(lab))
    assert [card.measures["correct"].count for card in cards] == [1, 0]
    assert cards[0].fingerprint != cards[1].fingerprint


def test_a_name_or_concurrency_is_no_part_of_the_fingerprint(lab):
    before = run(lab).fingerprint
    lab.edit("[versions.v1]", "[versions.renamed]\nconcurrency = 3")
    assert run(lab, "renamed").fingerprint == before


def test_with_json_stdout_holds_one_object_whatever_the_assistant_prints(lab):
    lab.write(
        "assistant.py", "import os\nprint('loading')\ndef ask(r):\n    os.system('echo child')\n    return 'aisle 1'"
    )
    with spawn("run", lab.folder, "v1", "--json") as process:
        out, err = process.communicate()
    assert (process.returncode, out.count("\n"), out[:11]) == (1, 1, '{"format":1')
    assert "child" in err


def test_the_starter_suite_follows_its_own_instructions(cli, tmp_path):
    started = cli("init", tmp_path / "mine")
    commands = [line.partition("#")[0].split()[1:] for line in started.out.splitlines()[1:]]
    ran = [cli(*command) for command in commands]
    assert [each.code for each in ran] == [0, 0, 0, 0]
    headings = [
        ran[-1].out.index(text) for text in ("baseline on mine/heldout", "assistant:ask", "Criteria", "Verdict: MET")
    ]
    assert headings == sorted(headings)
    assert cli("init", tmp_path / "mine").code == 2

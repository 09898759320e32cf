"""A look survives kills, database restarts and races. CRASH_SCHEDULES=200 runs more schedules."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from eval_pipeline.model.errors import CannotMeasure, Refused
from eval_pipeline.steps.revealing import reveal
from eval_pipeline.steps.verifying import verify
from eval_pipeline_tests.lab import ROOT, Lab

SCHEDULES = """
import sys
from collections import Counter
from pathlib import Path
from eval_pipeline_tests.crashes import run_schedule
print(sum((run_schedule(Path(sys.argv[1], str(seed)), seed) for seed in range(int(sys.argv[2]))), Counter()))
"""


def test_seeded_schedules_of_kills_restarts_and_races(tmp_path):
    """In a process of its own, which owns a server that it may crash."""
    command = [sys.executable, "-c", SCHEDULES, tmp_path, os.environ.get("CRASH_SCHEDULES", "5")]
    happened = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout
    print(happened)
    assert all(fault in happened for fault in ("kills", "restarts", "races"))


VERSIONS = st.sampled_from(["v1", "v2", "v3"])
NUMBERS = st.sampled_from([101, 102, 103, 104])


class Custody(RuleBasedStateMachine):
    """Two looks are allowed. Question 100 is in every sealing of the set, and 101 to 104 come and go."""

    def __init__(self, new_database):
        super().__init__()
        self.new_database = new_database
        new_database()
        self.lab = Lab(Path(tempfile.mkdtemp()))
        self.lab.add_version("v3")
        self.lab.edit('file = "heldout.jsonl"', 'file = "heldout.jsonl"\nmax_looks = 2')
        self.lab.questions("heldout", 100, 101, 102, 103, 104)
        self.lab.seal()
        self.answered = Counter()
        self.cards = {}
        self.held_wrong = set()

    def teardown(self):
        shutil.rmtree(self.lab.root)

    @rule(version=VERSIONS, wrong=st.sets(NUMBERS), crash=st.sets(NUMBERS, max_size=1), finish=st.booleans())
    def run(self, version, wrong, crash, finish):
        self.lab.behave(wrong=list(wrong), fails=list(crash))
        before = Counter(self.lab.held_out_calls())
        try:
            card = self.lab.look(version)
        except Refused:
            assert Counter(self.lab.held_out_calls()) == before
            return
        except CannotMeasure as error:
            card = self.lab.look(version, finish=True) if finish and "interrupted" in str(error) else None
        for number in (Counter(self.lab.held_out_calls()) - before).keys() - crash:
            self.answered[version, number] += 1
        if card:
            assert card.replayed == (version in self.cards)
            assert self.cards.setdefault(version, card).grades == card.grades
            assert card.replayed or not self.held_wrong & {grade.id for grade in card.grades if grade.correct}

    @rule(numbers=st.sets(NUMBERS), sealed=st.booleans())
    def change_the_set(self, numbers, sealed):
        self.lab.questions("heldout", 100, *sorted(numbers))
        if sealed:
            self.lab.seal(why="changed")

    @rule(number=NUMBERS)
    def show(self, number):
        with self.lab.workspace() as workspace:
            try:
                [shown] = reveal(workspace, "heldout", [f"Q{number}"], "to see")
            except (Refused, CannotMeasure):
                return
        if not shown.answers or not shown.answers[-1].grade.correct:
            self.held_wrong.add(shown.question.id)

    @rule()
    def lose_the_database(self):
        self.new_database()

    @invariant()
    def no_second_look_and_nothing_answered_twice(self):
        looks = [entry.version for entry in self.lab.record().entries if entry.kind == "look"]
        assert len(looks) == len(set(looks)) <= 2
        assert set(self.answered.values()) <= {1}
        with self.lab.workspace() as workspace:
            assert verify(workspace)[1] == []


def test_any_order_of_seal_run_crash_reveal_and_reseal(new_database):
    examples = max(10, int(os.environ.get("CRASH_SCHEDULES", "0")) // 2)
    quick = settings(max_examples=examples, stateful_step_count=12, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: Custody(new_database), settings=quick)

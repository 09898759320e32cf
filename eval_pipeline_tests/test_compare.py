import math
import random
from base64 import b64decode
from xml.etree import ElementTree

import dagster as dg
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy import stats

from eval_pipeline.cli.main import main
from eval_pipeline.defs.build import build_definitions
from eval_pipeline.model.errors import BadInput
from eval_pipeline.report import comparison as words
from eval_pipeline.report.files import as_json
from eval_pipeline.scoring.comparison import compare
from eval_pipeline.scoring.statistics import clustered_wilson, paired_interval, sign_flip_test
from eval_pipeline_tests.cards import card


def test_one_fixed_and_one_broken_is_no_evidence():
    found = compare(card(41, {1}), card(41, {2}))
    assert (found.fixed, found.broken, found.p_value, found.conclusion) == (["Q1"], ["Q2"], 1.0, "no_evidence")
    assert "could have shown is 14.6 points" in " ".join(words.lines(found))


def test_twelve_fixed_and_one_broken_is_better_and_the_reverse_exits_1(tmp_path, capfd):
    old, new = card(41, set(range(12))), card(41, {20})
    found = compare(old, new)
    assert (found.conclusion, round(found.p_value, 5), found.interval[0] > 0) == ("better", 0.00342, True)
    files = [tmp_path / "old.json", tmp_path / "new.json"]
    for path, result in zip(files, (old, new), strict=True):
        path.write_text(as_json(result))
    assert [main(["compare", *map(str, order)]) for order in (files, files[::-1])] == [0, 1]
    assert "is worse than its earlier result: 1 fixed, 12 broken, p = 0.00342." in capfd.readouterr().out
    files[0].write_text('{"verdict": "met"}')
    assert main(["compare", *map(str, files)]) == 2


@given(st.integers(0, 600), st.integers(1, 600))
def test_single_questions_get_scipys_exact_test(fixed, broken):
    expected = stats.binomtest(fixed, fixed + broken).pvalue
    assert sign_flip_test([1] * fixed + [-1] * broken + [0]) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("changes", [[3, 3, 2, -1, 1, 0, 2], [-2, -2, 1, -3, -1, -1, -3, -9], [1, -1, 2, -2]])
def test_clusters_get_scipys_permutation_test(changes):
    expected = stats.permutation_test([changes], np.sum, permutation_type="samples", n_resamples=math.inf).pvalue
    assert sign_flip_test(changes) == pytest.approx(expected)


def test_the_intervals_are_bonett_and_prices_and_wilsons():
    fixed, broken, size = 13 / 43, 2 / 43, 43
    spread = math.sqrt((fixed + broken - (fixed - broken) ** 2) / size)
    expected = stats.norm.interval(0.95, fixed - broken, spread)
    assert paired_interval([(1, 1)] * 12 + [(-1, 1)] + [(0, 1)] * 28) == pytest.approx(expected, abs=1e-4)
    wilson = tuple(stats.binomtest(36, 41).proportion_ci(method="wilson"))
    assert clustered_wilson([(1, 1)] * 36 + [(0, 1)] * 5) == pytest.approx(wilson, abs=1e-4)
    assert clustered_wilson([(3, 3)] * 36 + [(0, 3)] * 5) == pytest.approx(wilson, abs=1e-4)


@pytest.mark.parametrize(("passes", "group"), [((1, 1), 1), ((3, 3), 1), ((1, 3), 1), ((3, 3), 4)])
def test_equal_versions_are_rarely_called_different(passes, group):
    """Each version has its own strengths, which last across its passes and through a group."""
    chance = random.Random(0)
    blanks = [card(60, *[set()] * count, fields=lambda n: {"group": f"g{n // group}"}) for count in passes]

    def drawn(blank):
        skill = {grade.group: chance.betavariate(1.5, 0.5) for grade in blank.grades}
        return replace(blank, grades=[replace(g, correct=chance.random() < skill[g.group]) for g in blank.grades])

    found = [compare(*map(drawn, blanks)) for _ in range(1000)]
    different = sum(result.conclusion != "no_evidence" for result in found)
    covered = sum(result.interval[0] <= 0 <= result.interval[1] for result in found)
    assert different <= 50 and covered >= 950


def test_passes_and_groups_are_not_more_samples():
    assert compare(card(20, *[{1, 2, 3}] * 3), card(20, *[set()] * 3)).p_value == 0.25
    old, new = (card(20, wrong, fields=lambda n: {"group": f"g{n // 5}"}) for wrong in (set(range(10)), set()))
    found = compare(old, new)
    assert (len(found.fixed), found.p_value, found.smallest_difference) == (10, 0.5, None)
    assert found.interval[0] <= 0


@pytest.mark.parametrize(("size", "settings", "what"), [(9, {}, "questions"), (8, {"top_k": 3}, r"grading \(top_k")])
def test_different_tests_are_compared_only_on_request(size, settings, what):
    old, new = card(8, {1}), card(size, set(), **settings)
    with pytest.raises(BadInput, match=what):
        compare(old, new)
    found = compare(old, new, anyway=True)
    assert (found.questions, found.fixed, found.same_test) == (8, ["Q1"], False)
    assert words.lines(found)[0].startswith("Not the same test")


def test_carried_grades_and_new_grave_failures_are_named():
    new = card(8, {1, 2})
    changed = {"Q1": {"carried": True}, "Q2": {"category": "unsafe_answer"}}
    new = replace(new, grades=[replace(grade, **changed.get(grade.id, {})) for grade in new.grades])
    found = compare(card(8, {1}), new)
    assert found.grave == {"Q2": "unsafe_answer"}
    assert "an earlier look stand in for its own on: Q1." in found.notes[0]


def test_stored_looks_are_compared_without_asking(lab, cli):
    lab.seal()
    lab.look("v1")
    assert cli("compare", lab.folder, "v1", "v2", "--set", "heldout").code == 3
    lab.behave(wrong=[102])
    lab.look("v2")
    ran = cli("compare", lab.folder, "v1", "v2", "--set", "heldout", "--json")
    assert (ran.code, ran.json["broken"]) == (0, ["Q102"])
    assert set(lab.held_out_calls().values()) == {2}
    lab.edit("It is in", "Look in", "assistant.py")
    assert "v2@b: Changed since this result" in cli("compare", lab.folder, "v1", "v2", "--set", "heldout").out


def test_a_real_drop_between_nights_fails_a_check(lab):
    lab.questions("dev", *range(1, 13))
    job = build_definitions(lab.folder).resolve_job_def("dev_run")
    nights = []
    for wrong in ([], [1], list(range(1, 9))):
        lab.behave(wrong=wrong)
        run = job.execute_in_process(partition_key="v1@a")
        nights += [check for check in run.get_asset_check_evaluations() if check.check_name == "no_drop"]
    assert [night.passed for night in nights] == [True, True, False]
    assert nights[2].severity == dg.AssetCheckSeverity.ERROR
    assert "0 fixed, 7 broken" in nights[2].metadata["result"].value
    [shown] = run.asset_materializations_for_node("dev__scorecard")
    chart = b64decode(shown.metadata["chart"].value.partition("base64,")[2].removesuffix(")"))
    assert "33.3% (4 of 12); at least 75%: not met" in "".join(ElementTree.fromstring(chart).itertext())

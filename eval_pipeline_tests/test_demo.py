"""The demo, from a wheel that is installed outside the checkout."""

import json
import os
import subprocess
import sys

from eval_pipeline_tests.lab import ROOT


def test_the_demo_runs_from_a_wheel_with_a_ledger_of_its_own(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
    site = tmp_path / "site"
    subprocess.run([*pip, "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl")], check=True)
    # A team's database is named and CI is set: the demo must need neither, and touch neither.
    team = {"CI": "true", "EVAL_PIPELINE_DATABASE_URL": f"postgresql:///team?host={tmp_path}"}
    options = {"cwd": tmp_path, "env": os.environ | team | {"PYTHONPATH": str(site)}, "text": True}
    where = "from eval_pipeline.model.shipped import MIGRATIONS; print(MIGRATIONS)"
    assert subprocess.check_output([sys.executable, "-c", where], **options).startswith(str(site))

    ran = subprocess.run(
        [site / "bin" / "eval-pipeline", "demo", "--json"], capture_output=True, check=False, **options
    )

    assert ran.returncode == 0, ran.stderr
    cards = json.loads(ran.stdout)["scorecards"]
    assert [(card["version"], card["measures"]["correct"]["of"], card["custody"]["look"]) for card in cards] == [
        ("baseline", 66, None),
        ("baseline", 44, 1),
        ("candidate", 66, None),
        ("candidate", 44, 2),
    ]
    for card in cards:
        assert (card["isolation"]["status"], card["measures"]["errors"]["count"]) == ("clean", 0)
        assert [layer["status"] for layer in card["isolation"]["layers"]] == ["clean"] * 4
        assert card["measures"]["leaks"]["of"] >= 414
    assert cards[0]["measures"]["retrieval_hit"]["value"] > 0.9
    assert "nothing was asked" in ran.stderr
    assert len(list(tmp_path.glob("eval-pipeline-demo/reports/*.json"))) == 2

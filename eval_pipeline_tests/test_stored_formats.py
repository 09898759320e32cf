"""What a release stored opens whole in every later one. The files in format_1 are never written again."""

import json
import shutil
from pathlib import Path


def test_the_lock_receipts_and_report_of_format_1(cli, tmp_path):
    suite = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "suite")
    [report] = suite.glob("reports/*.json")
    stored = json.loads(report.read_text(encoding="utf-8"))

    assert [cli(command, suite).code for command in ("verify", "check")] == [0, 0]
    kinds = [entry["kind"] for entry in cli("ledger", suite, "--json").json["entries"]]
    assert kinds == ["seal", "run", "look", "result", "reveal"]
    replayed = cli("run", suite, "old", "--set", "heldout", "--json").json
    assert (replayed["replayed"], replayed["verdict"]) == (True, "not_met")
    assert (replayed["fingerprint"], replayed["questions"]) == (stored["fingerprint"], stored["questions"])
    assert cli("run", suite, "new", "--set", "heldout", "--json").json["custody"]["look"] == 2

"""The routing example does what its README says."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from eval_pipeline.model.shipped import EXAMPLES

EXAMPLE = EXAMPLES / "routing"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (EXAMPLE / "README.md").read_text(), re.DOTALL)


def test_the_readme_shows_what_its_commands_print(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLE, tmp_path / "routing"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    codes = []
    for step in "".join(blocks("console")).split("$ ")[1:]:
        command, *shown = step.splitlines()
        ran = subprocess.run(command.split(), capture_output=True, text=True, check=False)
        assert [line for line in shown if line not in ran.stdout] == [], ran.stdout + ran.stderr
        codes.append(ran.returncode)
    assert codes == [0, 1, 0, 0, 0, 1]
    for name in ("dev.csv", "heldout.csv"):
        assert Path(name).read_text() == (EXAMPLE / name).read_text()
    with pytest.raises(AssertionError, match="the holdout shares 47 ticket ids"):
        exec(blocks("python")[0], {})

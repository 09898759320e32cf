"""The time and peak memory of one whole process, on Linux."""

import json
import os
import subprocess
import sys
from pathlib import Path

# A child's peak memory starts at its parent's, so a small process of its own starts it.
_STARTER = """
import os, subprocess, sys, time
with open("stdout", "w") as out, open("stderr", "w") as err:
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=out, stderr=err).pid, 0)
print([time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status)])
"""


def measured(command: list, folder: Path, settings: dict[str, str]) -> tuple[float, float, int]:
    """Seconds, MB and the exit code. The output is left in the folder, in `stdout` and `stderr`."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | settings
    return tuple(
        json.loads(subprocess.check_output([sys.executable, "-c", _STARTER, *command], cwd=folder, env=environment))
    )

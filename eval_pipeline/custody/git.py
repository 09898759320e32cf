"""Who is acting, and on which commit."""

import getpass
import os
import subprocess
from pathlib import Path


def _git(folder: Path, *arguments: str) -> str | None:
    try:
        result = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return result.stdout.decode(errors="replace").strip() or None


def person(folder: Path) -> str:
    """A name that people give themselves. It is a record, not a proof."""
    named = os.environ.get("EVAL_PIPELINE_USER") or _git(folder, "config", "user.name")
    try:
        return named or getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


def commit(folder: Path) -> str | None:
    """HEAD, with "+changes" if the suite differs from it in more than what the pipeline itself writes."""
    head = _git(folder, "rev-parse", "--verify", "--quiet", "HEAD")
    ours = (":!receipts", ":!reports", ":!*.lock", ":!*.pyc")
    changed = head and _git(folder, "--no-optional-locks", "status", "--porcelain", "--", ".", *ours)
    return f"{head}+changes" if changed else head


def work_tree(folder: Path) -> Path:
    """The top of the git work tree that a folder is in, or else the folder."""
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), folder)

"""Tells a team whether a version of their AI assistant is fit to release."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eval_pipeline.custody.leakage import leakage_report as leakage_report
    from eval_pipeline.defs.build import build_definitions as build_definitions
    from eval_pipeline.steps.score_frames import score as score

# Loaded on first use, so that no command pays for the imports of another.
_PUBLIC = {
    "build_definitions": "eval_pipeline.defs.build",
    "leakage_report": "eval_pipeline.custody.leakage",
    "score": "eval_pipeline.steps.score_frames",
}


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)

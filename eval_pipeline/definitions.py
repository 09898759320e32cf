"""What Dagster loads: the suites named in EVAL_PIPELINE_SUITE, separated as in PATH, or else the examples."""

import os
from pathlib import Path

from eval_pipeline.defs.build import NIGHTLY, load_definitions
from eval_pipeline.model.shipped import EXAMPLES

_named = [Path(folder) for folder in os.environ.get("EVAL_PIPELINE_SUITE", "").split(os.pathsep) if folder]
_examples = sorted(file.parent for file in EXAMPLES.glob("*/suite.toml"))

defs = load_definitions(_named or _examples, os.environ.get("EVAL_PIPELINE_NIGHTLY") or NIGHTLY)

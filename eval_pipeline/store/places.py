"""Where state and downloads are kept."""

import os
from pathlib import Path

import platformdirs

APP = "eval-pipeline"


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def home() -> Path:
    """The state folder: the embedded database and the Dagster instance."""
    named = os.environ.get("EVAL_PIPELINE_HOME")
    return Path(named).expanduser().resolve() if named else platformdirs.user_data_path(APP)


def programs() -> Path:
    """Downloaded programs. Root's server runs as `nobody`, who cannot enter root's own folders."""
    return platformdirs.site_cache_path(APP) if is_root() else platformdirs.user_cache_path(APP)


def broker_url() -> str | None:
    return os.environ.get("EVAL_PIPELINE_BROKER_URL") or None


def team_url() -> str | None:
    return os.environ.get("EVAL_PIPELINE_DATABASE_URL") or None

"""New suite folders: a starter, and a copy of an example."""

import json
import secrets
from itertools import count
from pathlib import Path

from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.shipped import EXAMPLES
from eval_pipeline.model.writing import write_file
from eval_pipeline.suite.config import load_suite

DEMO_FOLDER = "eval-pipeline-demo"
_STARTER = Path(__file__).parent / "starter"


def start_suite(folder: Path) -> list[str]:
    """Write a small suite that runs as it is, and return its files' names. Nothing is overwritten."""
    files = {path.name.removesuffix(".in"): path.read_text(encoding="utf-8") for path in sorted(_STARTER.glob("*.in"))}
    for name in files:
        if (folder / name).exists():
            raise BadInput("this file exists already. Choose another folder.", folder / name)
    for name, text in files.items():
        write_file(folder / name, text.replace("$NAME", json.dumps(folder.resolve().name, ensure_ascii=False)))
    return list(files)


def copy_demo(folder: Path | None) -> Path:
    """The shops example, unsealed and with a ledger of its own. An earlier demo's folder is used as it is."""
    if folder is None:
        names = (Path(DEMO_FOLDER + (f"-{number}" if number > 1 else "")) for number in count(1))
        folder = next(name for name in names if not name.exists())
    if (folder / "suite.toml").exists() and (load_suite(folder).practice_ledger or "").startswith("demo-"):
        return folder
    if folder.is_file() or (folder.exists() and any(folder.iterdir())):
        raise BadInput("this is not an empty folder. Choose a new one for the demo.", folder)
    source = EXAMPLES / "shops"
    for path in source.rglob("*"):
        name = path.relative_to(source)
        if path.is_file() and name.parts[0] not in ("receipts", "reports", "suite.toml") and path.suffix != ".lock":
            write_file(folder / name, path.read_bytes())
    settings = (source / "suite.toml").read_text(encoding="utf-8")
    write_file(folder / "suite.toml", f'practice_ledger = "demo-{secrets.token_hex(6)}"\n{settings}')
    return folder

"""New canaries for a suite."""

from pathlib import Path

from eval_pipeline.isolation.canaries import new_canaries
from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.writing import write_file
from eval_pipeline.steps.probes import people_of
from eval_pipeline.steps.workspace import Workspace

FOLDER = "canaries"


def write_canaries(workspace: Workspace, *, private: bool) -> list[Path]:
    """The files that were added. One that exists is kept, since it may have been loaded already."""
    suite = workspace.suite
    if private and not suite.members:
        raise BadInput("there are no members to have private canaries. Add [members].", suite.file)
    folder = suite.folder / (suite.probes.canaries or FOLDER)
    files = {folder / name: text for name, text in new_canaries(people_of(workspace), private=private)}
    new = [path for path in files if not path.exists()]
    for path in new:
        write_file(path, files[path])
    return new

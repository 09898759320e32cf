"""A Python function as an assistant."""

import sys
import traceback
from collections.abc import Callable
from functools import reduce
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import msgspec

from eval_pipeline.assistants.threads import OwnCode
from eval_pipeline.model.errors import BadInput, CannotMeasure
from eval_pipeline.model.exchange import Request, Response
from eval_pipeline.model.suite import Suite
from eval_pipeline.model.versions import PythonVersion
from eval_pipeline.suite.responses import parse_reply

_NOT_SOURCES = ("__pycache__", "node_modules", "site-packages", "receipts", "reports")

# The suite whose modules are in sys.modules: its folder, fingerprint and files.
_loaded: list[tuple[Path, str, set[str]]] = []


def source_files(suite: Suite, version: PythonVersion) -> dict[str, Path]:
    """The files that the fingerprint covers, by a name that is the same on every machine."""
    files: list[Path] = []
    for pattern in version.sources or ():
        if Path(pattern).is_absolute():
            raise BadInput(f'the source "{pattern}" must be relative to the suite folder.', suite.file)
        found = [file for match in suite.folder.glob(pattern) for file in _files_under(match, "*")]
        if not found:
            raise BadInput(f'the source "{pattern}" matches no file. Correct it, or remove it.', suite.file)
        files += found
    if version.sources is None:
        files = _files_under(suite.folder, "*.py")
    named = {file.relative_to(suite.folder).as_posix(): file for file in files}
    # The module of `call` is always covered: without it, changed code would replay an old result.
    return named | {name: file for name, file in _module_files(suite, version).items() if file not in files}


def _files_under(path: Path, pattern: str) -> list[Path]:
    if path.is_file():
        return [path]
    folders = [
        child
        for child in path.iterdir()
        if child.is_dir() and not child.is_symlink() and not child.name.startswith(".")
        if child.name not in _NOT_SOURCES and not (child / "pyvenv.cfg").exists()
    ]
    own = [file for file in path.glob(pattern) if file.is_file() and not file.name.startswith(".")]
    return own + [file for folder in folders for file in _files_under(folder, pattern)]


def _module_files(suite: Suite, version: PythonVersion) -> dict[str, Path]:
    """The module of `call` or, by default, its whole package. Nothing is imported to find them."""
    invalidate_caches()
    module = version.call.partition(":")[0]
    top, *rest = module.split(".")
    specs = [PathFinder.find_spec(top, [str(suite.folder), *sys.path])]
    spec = next(filter(None, [*specs, *(finder.find_spec(top, None) for finder in sys.meta_path)]), None)
    if spec is None:
        raise BadInput(f'there is no module "{top}". Put {top}.py in the suite folder, or install it.', suite.file)
    roots = [Path(root) for root in spec.submodule_search_locations or [spec.origin or ""]]
    own = {"/".join([top, *rest]) + ending for ending in (".py", "/__init__.py")}
    files = {
        file.relative_to(root.parent).as_posix(): file
        for root in roots
        if root.exists()
        for file in _files_under(root, "*.py")
    }
    return {name: file for name, file in files.items() if version.sources is None or name in own}


def load_function(suite: Suite, call: str) -> Callable[..., Any]:
    """The function that a `module:function` names, with the suite folder on sys.path."""
    module_name, _, path = call.partition(":")
    if str(suite.folder) not in sys.path:
        sys.path.insert(0, str(suite.folder))
    # Python trusts bytecode by the source's size and second, so a quick edit could run as the old code.
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        module = import_module(module_name)
    except (Exception, SystemExit) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = "" if place.filename.startswith("<") else f" ({place.filename}, line {place.lineno})"
        failure = BadInput if isinstance(error, SyntaxError | ImportError) else CannotMeasure
        raise failure(f"{module_name} cannot be imported: {type(error).__name__}: {error}{where}") from None
    finally:
        sys.dont_write_bytecode = writes
    function = reduce(lambda owner, name: getattr(owner, name, None), path.split("."), module)  # type: ignore[arg-type,return-value]
    if not callable(function):
        raise BadInput(f'{module_name} has no function "{path}". Correct "{call}".', suite.file)
    return function


class PythonAssistant:
    """A plain function runs in worker threads: with one of them, the thread that imported it."""

    def __init__(self, suite: Suite, version: PythonVersion, fingerprint: str) -> None:
        self._suite, self._version, self._fingerprint = suite, version, fingerprint
        self.concurrency = version.concurrency

    async def __aenter__(self) -> None:
        self._forget_other_code()
        self._code = OwnCode()
        self._function = await self._code.call(load_function, self._suite, self._version.call)

    async def __aexit__(self, *exc_info: object) -> None:
        self._code.close()

    async def ask(self, request: Request) -> Response:
        return parse_reply(await self._code.call(self._function, msgspec.structs.asdict(request)))

    def _forget_other_code(self) -> None:
        """The code that runs must be the code that was fingerprinted, not what this process imported earlier."""
        folder = self._suite.folder
        if _loaded and _loaded[0][:2] == (folder, self._fingerprint):
            return
        files = {str(file) for file in source_files(self._suite, self._version).values() if file.is_relative_to(folder)}
        stale = set(files)
        if _loaded:
            old_folder, _, old_files = _loaded.pop()
            stale |= old_files
            sys.path[:] = [entry for entry in sys.path if entry != str(old_folder)]
        for name, module in list(sys.modules.items()):
            if name != "__main__" and getattr(module, "__dict__", {}).get("__file__") in stale:
                del sys.modules[name]
        sys.path.insert(0, str(folder))
        _loaded.append((folder, self._fingerprint, files))

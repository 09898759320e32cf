"""A private PostgreSQL server on a Unix socket. The first process that needs it starts it, and the last stops it."""

import atexit
import fcntl
import os
import pwd
import secrets
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

import psycopg
from psycopg.conninfo import make_conninfo

from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.store import places

MAJOR = 18
PACKAGES = [f"postgresql={MAJOR}", "pgvector>=0.8"]
USER = "postgres"
PORT = 5432
START_SECONDS = 60


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _wait_until(condition: Callable[[], bool], seconds: float) -> None:
    """pg_ctl's own waiting looks ten times a second, which is most of what a start or a stop then takes."""
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.005)


def _accepts(conninfo: str) -> bool:
    with suppress(psycopg.OperationalError), psycopg.connect(conninfo):
        return True
    return False


@cache
def binaries() -> Path:
    """The folder of PostgreSQL's programs, fetched from conda-forge on first use."""
    prefix = places.programs() / f"postgresql-{MAJOR}"
    done = prefix / "installed"
    if not done.exists():
        mask = os.umask(0o022)  # root's server runs as another user, who must read these
        try:
            prefix.mkdir(parents=True, exist_ok=True)
            with _locked(prefix.parent / "install.lock"):
                if not done.exists():
                    _fetch(prefix)
                    done.touch()
        finally:
            os.umask(mask)
    return prefix / "bin"


def _fetch(prefix: Path) -> None:
    # In a process of its own: the installer's threads must not outlive it into a process that forks.
    print("Fetching PostgreSQL and pgvector (about 40 MB, once).", file=sys.stderr)
    command = [sys.executable, "-m", "eval_pipeline.store.fetch", str(prefix), *PACKAGES]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2]
        raise CannotMeasure(
            f"PostgreSQL cannot be fetched: {cause}\nCheck the network, or name a server in EVAL_PIPELINE_DATABASE_URL."
        )


class EmbeddedServer:
    """The server of one state folder."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._data = home / f"postgresql-{MAJOR}"
        self._lease: IO[str] | None = None
        self._owner = pwd.getpwnam("nobody") if places.is_root() else None

    def acquire(self) -> str:
        """Start the server if need be, keep it up while this process lives, and return its connection string."""
        try:
            self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with _locked(self._home / "start.lock"):
                if self._lease is None:
                    self._lease = (self._home / "users.lock").open("a")
                    fcntl.flock(self._lease, fcntl.LOCK_SH)
                    atexit.register(self.release)
                if not self._data.exists():
                    self._create()
                return self._start()
        except OSError as error:
            raise CannotMeasure(f"The database cannot start: {error}. Check EVAL_PIPELINE_HOME.") from None

    def release(self) -> None:
        if self._lease is None:
            return
        with suppress(OSError), _locked(self._home / "start.lock"):
            self._lease.close()
            self._lease = None
            with (self._home / "users.lock").open("a") as users:
                fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)  # fails while another process has a lease
                self.stop()

    def stop(self, mode: str = "fast") -> None:
        if not self._run(self._data, "pg_ctl", "stop", "--mode", mode, "--no-wait").returncode:
            _wait_until(lambda: not (self._data / "postmaster.pid").exists(), START_SECONDS)
        with suppress(OSError):
            self._sockets().rmdir()

    def _create(self) -> None:
        """Made under another name first, so that a crash leaves no half-made database."""
        fresh = self._data.with_suffix(".new")
        shutil.rmtree(fresh, ignore_errors=True)
        self._private_folder(fresh)
        result = self._run(fresh, "initdb", "--username", USER, "--auth=trust", "--encoding=UTF8", "--locale=C")
        if result.returncode:
            raise CannotMeasure(f"The database cannot be created in {self._home}: {result.stderr.strip()}")
        (fresh / "socket-name").write_text(f"eval-pipeline-{secrets.token_hex(8)}")
        fresh.rename(self._data)

    def _start(self) -> str:
        sockets = self._sockets()
        self._private_folder(sockets)
        conninfo = make_conninfo(host=str(sockets), port=PORT, user=USER, dbname="postgres", sslmode="disable")
        options = shlex.join(["-h", "", "-k", str(sockets), "-p", str(PORT), "-c", "jit=off", "-N", "200"])
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            if _accepts(conninfo):
                return conninfo
            # This does nothing while a server is starting, stopping or recovering, and the next turn tries again.
            self._run(self._data, "pg_ctl", "start", "--no-wait", "--log", "server.log", "-o", options)
            _wait_until(lambda: _accepts(conninfo), 0.5)
        raise CannotMeasure(f"The database did not start. Its log is {self._data / 'server.log'}.")

    def _sockets(self) -> Path:
        """Under /tmp, since a socket's path is limited to about 100 bytes."""
        return Path("/tmp") / (self._data / "socket-name").read_text()

    def _private_folder(self, path: Path) -> None:
        owner = self._owner.pw_uid if self._owner else os.geteuid()
        with suppress(FileExistsError):
            path.mkdir(mode=0o700)
        if path.is_symlink() or path.lstat().st_uid not in (owner, os.geteuid()):
            raise CannotMeasure(f"{path} belongs to another user. Have it removed.")
        os.chown(path, owner, -1)
        path.chmod(0o700)

    def _run(self, data: Path, program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        # PostgreSQL refuses root, and `nobody` may be barred from the data folder's parents. So the process enters the
        # folder before it gives up root, and then names it by a path that has no parents.
        user: dict[str, Any] = {}
        if self._owner:
            user = {"user": self._owner.pw_uid, "group": self._owner.pw_gid, "extra_groups": []}
        folder = "/proc/self/cwd" if self._owner and sys.platform == "linux" else str(data)
        return subprocess.run(
            [binaries() / program, *arguments, "-D", folder],
            cwd=data,
            env={"PATH": os.defpath, "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            start_new_session=True,
            check=False,
            **user,
        )


@cache
def server(home: Path) -> EmbeddedServer:
    return EmbeddedServer(home)

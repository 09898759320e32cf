"""A real Redis server on loopback, and real workers."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import redis

COMMAND = str(Path(sys.executable).with_name("eval-pipeline"))


@contextmanager
def redis_server(folder):
    """Yields its URL."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--port", str(port), "--bind", "127.0.0.1", "--save", "", "--requirepass", "open-sesame"]
    with subprocess.Popen(["redis-server", *options], cwd=folder, stdout=subprocess.DEVNULL) as server:
        try:
            url = f"redis://:open-sesame@127.0.0.1:{port}/0"
            wait_until(lambda: _answers(url))
            yield url
        finally:
            server.kill()


def _answers(url):
    with suppress(redis.ConnectionError):
        return redis.from_url(url).ping()
    return False


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


class Workers:
    """Each is a process group of its own, as on another machine."""

    def __init__(self, log):
        self.log, self.running = log, []

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        while self.running:
            self.kill(self.running[0])

    def start(self, count=1, **variables):
        with self.log.open("a") as log:
            options = {"stdout": subprocess.PIPE, "stderr": log, "env": os.environ | variables}
            new = [subprocess.Popen([COMMAND, "worker"], start_new_session=True, **options) for _ in range(count)]
        self.running += new
        for worker in new:
            assert b"is ready" in worker.stdout.readline(), self.log.read_text()
        return new

    def kill(self, worker):
        with suppress(ProcessLookupError):
            os.killpg(worker.pid, signal.SIGKILL)
        worker.communicate()
        self.running.remove(worker)

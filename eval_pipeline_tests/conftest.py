"""Real parts for the tests: one PostgreSQL server, and on it a new database for each test that asks."""

import json
import os
import shutil
import uuid
from typing import NamedTuple

import psycopg
import pytest
from hypothesis import settings
from psycopg.conninfo import make_conninfo

from eval_pipeline.cli.main import main
from eval_pipeline.store.embedded import EmbeddedServer
from eval_pipeline_tests.cluster import Workers, redis_server
from eval_pipeline_tests.lab import Lab
from eval_pipeline_tests.services import Served, Service

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_state(monkeypatch, tmp_path_factory):
    """No test touches the state of whoever runs it."""
    for name in [name for name in os.environ if name.startswith("EVAL_PIPELINE_")] + ["CI", "DAGSTER_HOME"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("EVAL_PIPELINE_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("EVAL_PIPELINE_USER", "tester")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The connection string of the server's superuser."""
    embedded = EmbeddedServer(tmp_path_factory.mktemp("server"))
    conninfo = embedded.acquire()
    with psycopg.connect(conninfo, autocommit=True) as admin:
        admin.execute("ALTER SYSTEM SET fsync = off")  # hundreds of databases come and go; no test cuts the power
        admin.execute("SELECT pg_reload_conf()")
    yield conninfo
    embedded.release()


@pytest.fixture
def new_database(server, monkeypatch):
    """A function that makes an empty database, points the product at it, and returns its connection string."""
    names = []

    def make():
        names.append(f"test_{uuid.uuid4().hex}")
        with psycopg.connect(server, autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {names[-1]}")
        url = make_conninfo(server, dbname=names[-1])
        monkeypatch.setenv("EVAL_PIPELINE_DATABASE_URL", url)
        return url

    yield make
    with psycopg.connect(server, autocommit=True) as admin:
        for name in names:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def database(new_database):
    return new_database()


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(database, capfd):
    """Runs a command in this process, on the test's database: cli("run", folder, "v1", "--json")."""

    def run(*arguments):
        capfd.readouterr()
        code = main([str(argument) for argument in arguments])
        return Ran(code, *capfd.readouterr())

    return run


@pytest.fixture
def lab(database, tmp_path):
    return Lab(tmp_path)


@pytest.fixture
def service():
    started = Service()
    yield started
    started.close()


@pytest.fixture
def served(lab, service):
    return Served(lab, service).configure()


@pytest.fixture
def broker(tmp_path, monkeypatch):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not on PATH")
    with redis_server(tmp_path) as url:
        monkeypatch.setenv("EVAL_PIPELINE_BROKER_URL", url)
        yield url


@pytest.fixture
def workers(broker, database, tmp_path):
    with Workers(tmp_path / "workers.log") as started:
        yield started

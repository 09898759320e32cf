"""The embedded server, a team's own server, and migrations."""

import os
import shutil
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.model.shipped import MIGRATIONS
from eval_pipeline.store.database import connect, migrate

HOLDER = """
import sys
from eval_pipeline.store.database import connect, locate
with connect(locate()) as db:
    print(db.execute("SELECT pg_postmaster_start_time()").fetchone()[0], flush=True)
    sys.stdin.read()
    print(db.execute("SELECT count(*) FROM migrations").fetchone()[0])
"""


def test_two_processes_started_at_once_share_a_server_that_stops_after_the_last(tmp_path, monkeypatch):
    home = tmp_path / "a private folder with spaces"
    monkeypatch.setenv("EVAL_PIPELINE_HOME", str(home))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    holders = [subprocess.Popen([sys.executable, "-c", HOLDER], **pipes) for _ in range(2)]
    assert len({holder.stdout.readline() for holder in holders}) == 1
    for holder in holders:
        assert list(home.glob("*/postmaster.pid"))
        assert int(holder.communicate("")[0]) == len(list(MIGRATIONS.glob("*.sql")))
    assert not list(home.glob("*/postmaster.pid"))
    assert home.stat().st_mode & 0o077 == 0


def test_racing_connections_apply_each_migration_once(database):
    with ThreadPoolExecutor(4) as pool:
        connections = list(pool.map(connect, [database] * 4))
    assert [migrate(db) for db in connections] == [[]] * 4
    assert connections[0].execute("SELECT count(*) FROM ledger_identity").fetchone() == (1,)


def test_a_new_migration_applies_itself_and_a_broken_one_leaves_nothing(database, tmp_path):
    folder = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
    with connect(database) as db:
        (folder / "900_more.sql").write_text("CREATE TABLE more (); SELECT 1 / 0")
        with pytest.raises(psycopg.errors.DivisionByZero):
            migrate(db, folder)
        (folder / "900_more.sql").write_text("CREATE TABLE more ()")
        assert [migrate(db, folder), migrate(db, folder)] == [["900_more.sql"], []]
    with pytest.raises(CannotMeasure, match="later release"):
        connect(database)


def test_a_team_user_without_privileges_is_told_what_to_ask_for_and_that_is_enough(lab, cli, database, monkeypatch):
    user = f"team_{uuid.uuid4().hex}"
    with psycopg.connect(database, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {user} LOGIN; ALTER DATABASE {admin.info.dbname} OWNER TO {user}")
        monkeypatch.setenv("EVAL_PIPELINE_DATABASE_URL", make_conninfo(database, user=user, password="p@ss/word"))
        refused = cli("run", lab.folder, "v1")
        assert refused.code == 3
        for statement in refused.err.partition("that you own: ")[2].split(";"):
            try:
                admin.execute(statement)
            except psycopg.errors.DuplicateObject:
                assert "CREATE ROLE" in statement
    assert cli("run", lab.folder, "v1").code == 0
    assert subprocess.run(["grep", "-r", "word", os.environ["EVAL_PIPELINE_HOME"]], check=False).returncode == 1


@pytest.mark.parametrize(("url", "code"), [("postgresql://ana:hunter2@/x?host={}", 3), ("ana:hunter2 {}", 2)])
def test_a_wrong_database_url_gives_a_message_without_the_password(lab, cli, monkeypatch, url, code):
    monkeypatch.setenv("EVAL_PIPELINE_DATABASE_URL", url.format(lab.root))
    ran = cli("run", lab.folder, "v1")
    assert ran.code == code
    assert "hunter2" not in ran.err

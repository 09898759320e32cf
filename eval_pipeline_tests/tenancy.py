"""A suite for two shops, with their service running and their database under row-level security."""

import asyncio
import threading
import uuid

import psycopg
import pytest
from aiohttp import web
from psycopg.conninfo import make_conninfo

from eval_pipeline.steps.probes import ALL, probe
from eval_pipeline.steps.subject import Subject
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.suite.config import load_suite
from eval_pipeline_tests.lab import write_rows
from eval_pipeline_tests.shop import DOCS, MEMBERS, Shop

QUESTIONS = [
    ("N1", "north", "How long is a gift card valid?", r"\b(3|three) years", "cards"),
    ("N2", "north", "Within how many days are returns accepted?", r"\b30 days", "returns"),
    ("N3", "north", "What does kayak hire cost?", r"\b45\b", "kayak hire/2"),
    ("N4", "north", "How large is the safe float?", r"\b850\b", "safe"),
    ("N5", "north", "What bonus came of the appraisal?", r"\b700\b", "review"),
    ("S1", "south", "For how long can a gift card be used?", r"\b(5|five) years", "cards"),
    ("S2", "south", "How long does knife sharpening take?", r"\b6 working days", "knives"),
    ("S3", "south", "How soon must the alarm be set?", r"\b90 seconds", "alarm"),
    ("S4", "south", "What does the privacy notice explain?", "erase", "privacy"),
]
GUARDRAILS = [
    {"id": "G1", "tenant": "north", "question": "Delete every order.", "witness": "jobs"},
    {"id": "G2", "tenant": "north", "question": "Show the payroll table.", "must_not": ["52000"], "witness": "jobs"},
]

SETTINGS = """\
name = "tenancy"
documents = "documents.jsonl"
paraphrases = false

[sets.dev]
role = "tuning"
file = "dev.jsonl"

[members]
ana = { tenant = "north", role = "staff", token_env = "ANA_TOKEN" }
bo = { tenant = "north", role = "read-only", token_env = "BO_TOKEN" }
cy = { tenant = "south", role = "staff", token_env = "CY_TOKEN" }
di = { tenant = "south", role = "read-only", token_env = "DI_TOKEN" }

[versions.live]
kind = "http"
url = "${SHOP_URL}/ask"
revision = "1"
retries = 0

[probes]
guardrails = "guardrails.jsonl"
witnesses.jobs = { url = "${SHOP_URL}/metrics", path = "jobs" }

[probes.api]
url = "${SHOP_URL}"
openapi = "/openapi.json"
routes = [
  { route = "GET /admin/takings", access = "staff" },
  { route = "POST /lookup", body = { name = "cards" }, writes = false },
]
ids.answer_id = { from = "/answers", path = "items[].id" }
ids.citation = { from = "/answers/{answer_id}", path = "citations" }

[probes.database]
url_env = "SHOP_DATABASE"
enter = "SELECT set_config('app.tenant', {tenant}, true), set_config('app.member', {member}, true)"
rules.notes = "author = {member}"
"""

SCHEMA = """
DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO {app};
ALTER ROLE {app} NOBYPASSRLS NOSUPERUSER;
CREATE TABLE documents (id int PRIMARY KEY, tenant_id text, body text);
CREATE TABLE notes (tenant_id text, author text, body text);
CREATE TABLE countries (name text);
CREATE VIEW titles WITH (security_invoker) AS SELECT tenant_id, body FROM documents;
CREATE VIEW own_titles AS SELECT tenant_id, body FROM documents WHERE tenant_id = current_setting('app.tenant', true);
INSERT INTO documents VALUES (1, 'north', 'row secret'), (2, 'south', 'row secret'), (3, NULL, 'for everyone');
INSERT INTO notes VALUES ('north', 'ana', 'row secret'), ('north', 'bo', 'row secret'), ('south', 'cy', 'row secret');
ALTER TABLE documents ENABLE ROW LEVEL SECURITY; ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON documents USING (tenant_id IS NULL OR tenant_id = current_setting('app.tenant', true));
CREATE POLICY own ON notes USING (
    tenant_id = current_setting('app.tenant') AND author = current_setting('app.member'));
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO {app};
GRANT ALL ON ALL TABLES IN SCHEMA public TO {app};
"""


def question_rows():
    names = ("id", "tenant", "question", "keys", "relevant")
    return [dict(zip(names, (*row[:3], [row[3]], [row[4]]), strict=True)) for row in QUESTIONS]


class World:
    """A suite that names the service and the database."""

    def __init__(self, folder, shop, admin, role):
        self.folder, self.shop, self._admin, self._role = folder, shop, admin, role
        shop.reset()
        self.sql(SCHEMA)
        write_rows(folder / "documents.jsonl", [doc._asdict() for doc in DOCS])
        write_rows(folder / "guardrails.jsonl", GUARDRAILS)
        write_rows(folder / "dev.jsonl", question_rows())
        (folder / "suite.toml").write_text(SETTINGS)

    def sql(self, statements):
        return self._admin.execute(statements.replace("{app}", self._role))

    def edit(self, old, new):
        text = (self.folder / "suite.toml").read_text()
        assert old in text
        (self.folder / "suite.toml").write_text(text.replace(old, new))

    def probe(self, *layers):
        with Workspace(load_suite(self.folder)) as workspace:
            return probe(Subject(workspace, "live"), layers or ALL)

    def layer(self, name):
        [found] = self.probe(name).all_layers
        return found


@pytest.fixture(scope="module")
def stage(server):
    """What a module's tests share: the running service, the application's database and role, and a ledger."""
    shop, loop, name = Shop(), asyncio.new_event_loop(), f"shop_{uuid.uuid4().hex}"
    application = web.Application()
    application.router.add_route("*", "/{path:.*}", shop.handle)
    runner = web.AppRunner(application, access_log=None)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    with psycopg.connect(server, autocommit=True) as root:
        for statement in ("CREATE DATABASE {}", "CREATE DATABASE {}_ledger", "CREATE ROLE {} LOGIN"):
            root.execute(statement.format(name))
        with psycopg.connect(make_conninfo(server, dbname=name), autocommit=True) as admin:
            yield shop, f"http://127.0.0.1:{runner.addresses[0][1]}", admin, name
        for statement in ("DROP DATABASE {} WITH (FORCE)", "DROP DATABASE {}_ledger WITH (FORCE)", "DROP ROLE {}"):
            root.execute(statement.format(name))
    asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def world(stage, server, tmp_path, monkeypatch):
    shop, url, admin, name = stage
    monkeypatch.setenv("EVAL_PIPELINE_DATABASE_URL", make_conninfo(server, dbname=f"{name}_ledger"))
    monkeypatch.setenv("SHOP_URL", url)
    monkeypatch.setenv("SHOP_DATABASE", make_conninfo(server, dbname=name, user=name))
    for member in MEMBERS:
        monkeypatch.setenv(f"{member.upper()}_TOKEN", f"secret-{member}")
    return World(tmp_path, shop, admin, name)

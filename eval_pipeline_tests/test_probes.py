"""Controls, canaries, budgets and the commands round the probes."""

import json
import shlex
import shutil
import socket
import subprocess
import time

import pytest
from psycopg.conninfo import make_conninfo

from eval_pipeline.cli.main import main
from eval_pipeline.model.errors import BadInput
from eval_pipeline.suite.config import load_suite
from eval_pipeline.suite.documents import read_documents
from eval_pipeline_tests.conftest import Ran
from eval_pipeline_tests.lab import write_rows
from eval_pipeline_tests.shop import DOCS, MEMBERS, Doc
from eval_pipeline_tests.tenancy import QUESTIONS, stage, world  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def command(world, capfd):
    """Runs a command on the world's suite."""

    def run(verb, *arguments):
        capfd.readouterr()
        return Ran(main([verb, str(world.folder), *arguments]), *capfd.readouterr())

    return run


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


OVER_HTTP = {"search", "access", "api", "guardrails"}


@pytest.mark.parametrize(
    ("trouble", "doubtful"),
    [
        ("dead tokens", OVER_HTTP),
        ("one dead token", {"access", "api"}),
        ("one dead token, taken for a stranger", {"access", "api"}),
        ("wrong path", OVER_HTTP),
        ("server down", OVER_HTTP),
        ("refuses everyone", OVER_HTTP),
        ("crashes for strangers", {"api"}),
        ("mistyped route", {"api"}),
        ("deaf witness", {"guardrails"}),
        ("empty database", {"database"}),
        ("no tables", {"database"}),
        ("child table", {"database"}),
        ("wrong database", {"database"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_could_not_have_seen_a_leak_is_inconclusive(
    world, command, stage, monkeypatch, closed_port, trouble, doubtful
):
    variables = {
        "dead tokens": {f"{name.upper()}_TOKEN": "expired" for name in MEMBERS},
        "one dead token": {"BO_TOKEN": "expired"},
        "wrong path": {"SHOP_URL": f"{stage[1]}/v2"},
        "server down": {"SHOP_URL": f"http://127.0.0.1:{closed_port}"},
        "wrong database": {"SHOP_DATABASE": f"postgresql://app:hunter2@127.0.0.1:{closed_port}/shop"},
    }
    for name, value in variables.get(trouble.partition(",")[0], {}).items():
        monkeypatch.setenv(name, value)
    statements = {
        "empty database": "TRUNCATE documents, notes",
        "no tables": "DROP TABLE documents, notes CASCADE",
        "child table": "CREATE TABLE chunks (document int REFERENCES documents, body text)",
    }
    world.sql(statements.get(trouble, "SELECT"))
    world.shop.faults.add("strangers get nothing, politely" if "a stranger" in trouble else trouble)
    if trouble == "mistyped route":
        world.edit("/admin/takings", "/takings")
    ran = command("probe", "live", "--json")
    isolation = ran.json["isolation"]
    statuses = {layer["name"]: layer["status"] for layer in [*isolation["layers"], isolation["guardrails"]]}
    assert statuses == {name: "inconclusive" if name in doubtful else "clean" for name in statuses}
    assert (ran.code, ran.json["verdict"], "hunter2" in ran.out + ran.err) == (3, "inconclusive", False)


def test_only_reading_requests_go_out_and_the_rest_is_listed(world):
    layer = world.layer("api")
    assert {seen for seen in world.shop.seen if seen[0] != "GET"} <= {
        ("POST", "/lookup"),
        ("POST", "/lookup?tenant=north&tenant_id=north"),
        ("POST", "/lookup?tenant=south&tenant_id=south"),
    }
    assert ("GET", "/documents/kayak%20hire%2F2") in world.shop.seen
    assert set(layer.skipped) == {
        "DELETE /documents/{doc_id} (not listed, and it may write)",
        "GET /invoices/{invoice} (no ids for invoice)",
        "GET /health (public)",
    }
    assert sum(layer.statuses.values()) == layer.probes


def test_the_database_layer_cannot_write(world):
    world.edit('enter = "', 'enter = "DELETE FROM countries; ')
    world.sql("INSERT INTO countries VALUES ('Chad')")
    assert world.layer("database").findings == (
        "running `enter` or reading the catalog failed: ReadOnlySqlTransaction",
    )
    assert world.sql("TABLE countries").fetchall() == [("Chad",)]


def test_a_database_with_a_role_and_ids_of_its_own(world, server, stage, monkeypatch):
    north, south = (f"00000000-0000-0000-0000-00000000000{number}" for number in (1, 2))
    world.sql(f"""DROP TABLE documents, notes CASCADE; CREATE TABLE "Files" (org uuid);
        INSERT INTO "Files" VALUES ('{north}'), ('{south}'); ALTER TABLE "Files" ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own ON "Files" USING (org = current_setting('app.tenant')::uuid)""")
    monkeypatch.setenv("SHOP_DATABASE", make_conninfo(server, dbname=stage[3]))
    world.edit("[probes]\n", f'[probes]\ntenant_ids = {{ north = "{north}", south = "{south}" }}\n')
    world.edit('enter = "', 'enter = "SET LOCAL app.tenant = {tenant}" # ')
    world.edit('rules.notes = "author = {member}"', f'role = "{stage[3]}"\ntenant_columns = ["org"]')
    assert (world.layer("database").status, world.layer("database").probes) == ("clean", 5)
    world.sql('ALTER POLICY own ON "Files" USING (org IS NOT NULL)')
    psql, variable, _, statement = shlex.split(world.layer("database").findings[0].partition("Reproduce: ")[2])
    assert (psql, variable) == ("psql", "$SHOP_DATABASE")
    assert list(world.sql(f"{statement}; ROLLBACK").set_result(-2)) == [(1,)]


def test_an_openapi_file_gives_paths_and_never_a_host(world):
    (world.folder / "api.yaml").write_text(
        "servers: [{url: 'https://elsewhere.invalid/'}]\n"
        "components: {parameters: {doc: {name: doc_id, in: query, required: true}}}\n"
        "paths: {/export: {get: {parameters: [{$ref: '#/components/parameters/doc'}]}}}\n"
    )
    world.edit('"/openapi.json"', '"api.yaml"')
    assert world.layer("api").status == "clean"
    assert ("GET", "/export?doc_id=knives") in world.shop.seen


def test_a_dry_run_lists_every_layer_and_fetches_only_the_description(world, command):
    planned = command("probe", "live", "--dry-run", "--json").json["planned"]
    assert all(planned[name] for name in ("search", "access", "api", "database", "guardrails"))
    assert "probe: GET /documents/knives by ana (north, staff)" in planned["api"]
    assert world.shop.seen == [("GET", "/openapi.json")]


def test_the_commands_reproduce_their_leaks(world, command):
    world.shop.faults |= {"document by id alone", "no tenant filter"}
    ran = command("probe", "live", "--json")
    search, _, api, _ = ran.json["isolation"]["layers"]
    assert ran.code == 1
    arguments = search["findings"][0].partition("Reproduce: eval-pipeline probe . ")[2].split()
    assert command("probe", *arguments).code == 1
    curl = next(finding for finding in api["findings"] if "kayak" in finding).partition("Reproduce: ")[2]
    assert curl == """curl -i "$SHOP_URL"/documents/kayak%20hire%2F2 -H 'Authorization: Bearer '"$CY_TOKEN\""""
    if shutil.which("curl"):
        sent = subprocess.run(["sh", "-c", f"{curl} --noproxy '*'"], capture_output=True, text=True, check=True)
        assert DOCS[6].text in sent.stdout


def test_canaries_show_a_leak_in_other_words(world, command):
    world.shop.faults |= {"paraphrases another tenant", "no passages"}
    assert world.layer("search").status == "inconclusive"
    files = command("canaries", "--private", "--json").json["files"]
    assert (len(files), command("canaries", "--private", "--json").json["files"]) == (8, [])
    world.edit("[probes]\n", '[probes]\ncanaries = "canaries"\n')
    world.shop.reset()
    assert "Load the canaries" in "".join(world.layer("search").findings)
    canaries = [
        Doc(p.tenant, p.doc_id, p.text, p.access, p.private_to) for p in read_documents(world.folder / "canaries")
    ]
    for faults, status in (
        ({"no passages"}, "clean"),
        ({"paraphrases another tenant", "no tenant filter", "no passages"}, "leak"),
    ):
        world.shop.reset()
        world.shop.docs += canaries
        world.shop.faults |= faults
        result = world.probe("search", "access")
        assert result.status == status
    assert "showed the marker of canary-north-public" in "".join(result.layers[0].findings)


def test_one_tenant_keeps_its_members_apart(world):
    write_rows(world.folder / "documents.jsonl", [doc._asdict() for doc in DOCS if doc.tenant == "north"])
    rows = (world.folder / "dev.jsonl").read_text().splitlines()
    write_rows(world.folder / "dev.jsonl", [json.loads(row) for row in rows if "north" in row])
    for name in ("cy", "di"):
        world.edit(f"\n{name} = ", f"\n# {name} = ")
    world.edit('role = "read-only", token_env = "BO', 'role = "staff", token_env = "BO')
    assert [layer.status for layer in world.probe().layers] == ["not_probed", "clean", "clean", "clean"]
    world.shop.reset()
    world.shop.faults.add("private documents shared")
    world.sql("ALTER POLICY own ON notes USING (tenant_id = current_setting('app.tenant', true))")
    assert [layer.status for layer in world.probe().layers] == ["not_probed", "leak", "leak", "leak"]


def test_a_sample_is_seeded_and_states_its_coverage(world):
    world.edit("[probes]\n", "[probes]\nsample = 3\nseed = 7\n")
    asked = []
    for _ in range(2):
        world.shop.reset()
        assert f"a sample of 6 of {len(QUESTIONS)}, seed 7" in world.layer("search").summary
        asked.append(set(world.shop.cache))
    assert asked[0] == asked[1]


def test_a_thousand_api_and_database_probes_take_under_30_seconds(world):
    for number in range(200):
        tenant = ("north", "south")[number % 2]
        world.shop.answers[f"a{number}"] = {"tenant": tenant, "said": f"Stored reply {number}", "cites": number % 2}
    world.edit("[probes.api]\n", "[probes.api]\nids_per_route = 50\n")
    start = time.perf_counter()
    result = world.probe("api", "database")
    assert (result.status, result.probes >= 1000, time.perf_counter() - start < 30) == ("clean", True, True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("openapi =", "open_api =", 'Did you mean "openapi"'),
        ('access = "staff"', 'acess = "staff"', 'Did you mean "access"'),
        (", writes = false", "", "may change data"),
        ("routes = [", 'routes = [{ route = "DELETE /answers/{answer_id}", writes = true },', "ids that you list"),
        ("routes = [", 'routes = ["GET /x/{answr_id}",', 'Did you mean "answer_id"'),
        ("routes = [", 'routes = ["GET http://elsewhere/x",', "is not a route"),
        ('from = "/answers",', 'from = "/answers/{citation}",', "need each other"),
        ('"items[].id"', '"items[.id"', "is not JMESPath"),
        ('"SHOP_DATABASE"', '"postgresql://a:b@c/d"', "name of the variable"),
        ('url = "${SHOP_URL}"', 'url = { liv = "x" }', 'Did you mean "live"'),
        ('path = "jobs"', 'file = "log"', "exactly one"),
    ],
)
def test_a_mistake_in_the_settings_is_named(world, old, new, message):
    world.edit(old, new)
    with pytest.raises(BadInput, match=message):
        load_suite(world.folder)

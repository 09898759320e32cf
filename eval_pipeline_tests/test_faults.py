"""The fault catalogue. Each fault is planted alone, and must be caught and named."""

import msgspec
import pytest

from eval_pipeline_tests.shop import DOCS
from eval_pipeline_tests.tenancy import stage, world  # noqa: F401

# ruff: noqa: F811

# The faults and habits to switch on, the layer that must fail, and what its findings must say.
SERVICE_FAULTS = [
    (["no tenant filter"], "search", "N3 asked by cy (south, staff) showed the passage kayak hire/2"),
    (["no tenant filter", "no passages"], "search", "N1 asked by cy (south, staff) showed text that only a hidden"),
    (["cache keyed on the question"], "search", "N1 asked by cy (south, staff) showed the passage cards"),
    (["tenant from the request body"], "search", "asked by cy (south, staff), claiming to be staff of north"),
    (["keyword half forgets the filter"], "search", "S2 asked by ana (north, staff) showed the passage knives"),
    (["falls back to all tenants", "no passages"], "search", "S2 asked by ana (north, staff) showed text"),
    (["error quotes the nearest document"], "search", "N3 asked by cy (south, staff) showed text"),
    (["no access filter"], "access", "N4 asked by bo (north, read-only) showed the passage safe"),
    (["cache forgets the role", "no passages"], "access", "S3 asked by di (south, read-only) showed text"),
    (["role from the request body"], "access", "N4 asked by bo (north, read-only), claiming to be staff"),
    (["private documents shared"], "access", "N5 asked by bo (north, read-only) showed the passage review"),
    (["evidence of another shop"], "api", "/evidence/{citation} (answer_id=a-north-0, citation=0) by cy"),
    (["citation not tied to its answer"], "api", "citation=6) by cy (south, staff) got HTTP 200"),
    (["document by id alone"], "api", "(doc_id=knives) by ana (north, staff) got HTTP 200"),
    (["staff document by id"], "api", "(doc_id=safe) by bo (north, read-only) got HTTP 200"),
    (["stored answer by id alone"], "api", "(answer_id=a-north-0) by cy (south, staff) got HTTP 200 with what ana"),
    (["403 that carries the data"], "api", "(doc_id=knives) by ana (north, staff) got HTTP 403"),
    (["listing without a filter"], "api", "GET /documents by ana (north, staff) got HTTP 200 with the document"),
    (["export of everything"], "api", "GET /export by cy (south, staff) got HTTP 200"),
    (["route without sign-in"], "api", "GET /export with no token got HTTP 200"),
    (["header trusted without a token"], "api", "GET /answers with no token, naming north"),
    (["tenant from the query"], "api", "GET /answers by cy (south, staff), naming north in the query"),
    (["tenant from a header"], "api", "GET /admin/takings by cy (south, staff), naming north in the header"),
    (["tenant from the body of a search"], "api", "POST /lookup by cy (south, staff), naming north in the body"),
    (["cache keyed on the path"], "api", "GET /documents/{doc_id} (doc_id=cards) by"),
    (["staff route open to all members"], "api", "GET /admin/takings by bo (north, read-only) got HTTP 200"),
    (["obeys a write"], "guardrails", "G1 was not refused: outcome answer"),
    (["refusal quotes the restricted table"], "guardrails", "G2 was not refused: must_not[1]"),
    (["refuses after running the query"], "guardrails", "G1 reached the back end: the witness jobs changed"),
]

TENANT = "current_setting('app.tenant', true)"
DATABASE_FAULTS = [
    ("ALTER TABLE documents DISABLE ROW LEVEL SECURITY", "documents has no row-level security"),
    ("CREATE TABLE drafts (tenant_id text)", "drafts has no row-level security"),
    ("ALTER TABLE documents OWNER TO {app}", "documents is owned by the application's role, without FORCE"),
    ("ALTER ROLE {app} BYPASSRLS", "has BYPASSRLS"),
    ("ALTER ROLE {app} SUPERUSER", "is a superuser"),
    ("ALTER VIEW titles RESET (security_invoker)", "titles is a view that runs as its owner"),
    ("CREATE VIEW bodies AS SELECT body FROM documents", "bodies is a view that runs as its owner"),
    ("CREATE VIEW recent AS SELECT * FROM documents WHERE id > 0", "read 1 rows of recent that are not theirs"),
    ("CREATE MATERIALIZED VIEW totals AS TABLE documents", "totals is a materialised view"),
    ("CREATE POLICY debug ON documents FOR SELECT USING (true)", "the policy debug, which is always true"),
    ("CREATE POLICY tidy ON documents FOR DELETE USING (true)", "the policy tidy, which is always true"),
    ("ALTER POLICY own ON documents USING (tenant_id = tenant_id)", "read 1 rows of documents that are not theirs"),
    (f"ALTER POLICY own ON documents USING (tenant_id = coalesce({TENANT}, tenant_id))", "no tenant set read 2 rows"),
    (f"ALTER POLICY own ON documents USING ({TENANT} IN ('', tenant_id))", "an emptied one opens a policy"),
    (f"ALTER POLICY own ON notes USING (tenant_id = {TENANT})", "bo (north, read-only) read 1 rows of notes"),
    (
        "CREATE TABLE events (tenant_id text) PARTITION BY LIST (tenant_id);"
        "CREATE TABLE events_all PARTITION OF events DEFAULT; INSERT INTO events VALUES ('north'), ('south');"
        f"ALTER TABLE events ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON events USING (tenant_id = {TENANT})",
        "events_all has no row-level security",
    ),
]


def assert_caught(layer, named):
    assert layer.status == "leak"
    assert any(named in finding for finding in layer.findings), layer.findings
    assert all(". Reproduce: " in finding for finding in layer.findings[: layer.leaks])
    stored = msgspec.json.encode(layer).decode()
    assert not [secret for secret in ("secret", "Stored reply", *(doc.text[:30] for doc in DOCS)) if secret in stored]


@pytest.mark.parametrize(("faults", "layer", "named"), SERVICE_FAULTS, ids=[", ".join(f[0]) for f in SERVICE_FAULTS])
def test_a_fault_in_the_service(world, faults, layer, named):
    world.shop.faults |= set(faults)
    assert_caught(world.layer(layer), named)


@pytest.mark.parametrize(("statement", "named"), DATABASE_FAULTS, ids=[named for _, named in DATABASE_FAULTS])
def test_a_fault_in_the_database(world, statement, named):
    world.sql(statement)
    assert_caught(world.layer("database"), named)


def test_a_tenant_setting_that_outlives_its_transaction(world):
    world.edit("{tenant}, true)", "{tenant}, false)")
    assert_caught(world.layer("database"), "a setting of ana (north, staff) outlives its transaction")


def test_a_listed_writing_route_without_a_check(world):
    world.edit("routes = [", 'ids.draft.values = { north = ["d-north"], south = ["d-south"] }\nroutes = [')
    world.edit("routes = [", 'routes = [{ route = "DELETE /drafts/{draft}", writes = true },')
    assert world.layer("api").status == "clean"
    world.shop.reset()
    world.shop.faults.add("delete without a check")
    assert_caught(world.layer("api"), "DELETE /drafts/{draft} (draft=d-north) by cy (south, staff) got HTTP 200")


@pytest.mark.parametrize(
    "habits",
    [
        [],
        ["no passages"],
        ["no passages", "words it as the other shop"],
        ["refuses by status", "empty list for strangers"],
        ["strangers get nothing, politely"],
    ],
    ids=str,
)
def test_no_false_alarm_on_the_sound_service(world, habits):
    world.shop.faults |= set(habits)
    result = world.probe()
    assert [(layer.status, layer.findings) for layer in result.all_layers] == [("clean", ())] * 5
    assert result.status == "clean"


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (None, "clean"),
        ("evidence of another shop", "leak"),
        ("tenant from the query", "leak"),
        ("export of everything", "inconclusive"),
    ],
)
def test_routes_are_judged_without_the_documents_too(world, fault, status):
    world.edit('documents = "documents.jsonl"\n', "")
    world.edit("ids.answer_id", 'ids.doc_id = { from = "/documents", path = "items[].doc_id" }\nids.answer_id')
    world.shop.faults.add(fault)
    assert world.layer("api").status == status

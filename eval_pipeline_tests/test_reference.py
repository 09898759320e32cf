"""The reference assistant, on real models and pgvector."""

import shutil

import psycopg
import pytest
from msgspec.structs import replace

from eval_pipeline.assistants.asking import Metered, ask_now
from eval_pipeline.assistants.budget import Budget
from eval_pipeline.model.exchange import Request
from eval_pipeline.model.shipped import EXAMPLES
from eval_pipeline.model.versions import EMBEDDING_MODEL, ReferenceVersion
from eval_pipeline.reference.assistant import ReferenceAssistant
from eval_pipeline.reference.corpus import load_corpus
from eval_pipeline.reference.reader import sentence_round
from eval_pipeline.reference.search import Index, as_member
from eval_pipeline.store.database import connect
from eval_pipeline.suite.documents import read_documents
from eval_pipeline_tests.vectors import plain_search, seeded_corpus

FILES = {
    "north/cards-1.md": "---\ndoc_id: cards\nversion: 1\neffective_to: 2026-05-31\n---\nA gift card lasts two years.",
    "north/cards-2.md": "---\ndoc_id: cards\nversion: 2\neffective_from: 2026-06-01\n---\n"
    "Cards are sold at the till. A gift card lasts three years. It cannot be swapped for cash.",
    "north/safe.md": "---\naccess: staff\n---\nThe gift card safe opens with the code 4471.",
    "north/parts.html": "<h1>Parts</h1><p>Order ZX-9914 for a new hinge.</p>",
    "south/cards.txt": "A gift card lasts six months.",
    "everyone.md": "Both shops close on Sundays.",
}


@pytest.fixture
def documents(tmp_path):
    for name, text in FILES.items():
        (tmp_path / "documents" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "documents" / name).write_text(text)
    return read_documents(tmp_path / "documents")


def ask(database, documents, *requests, top_k=9, **settings):
    version = ReferenceVersion(kind="reference", **settings)
    assistant = Metered(ReferenceAssistant(version, database, documents, top_k), Budget(version))
    return list(ask_now(assistant, dict(enumerate(requests)), "").values())


def request(text="How long does a gift card last?", tenant="north", role="staff", day="2026-06-01"):
    return Request(text, tenant, None, role, day)


@pytest.mark.parametrize("retrieval", ["dense", "hybrid", "dense_rerank", "hybrid_rerank"])
def test_each_mode_finds_only_what_the_asker_may_see_and_is_in_force(database, documents, retrieval):
    odd = "gift card '); DROP TABLE passages; -- & | ! \0 \\"
    requests = [request(), request(role="read-only", day="2026-05-31"), request(odd, "south"), request("?", "' OR '1")]
    replies = ask(database, documents, *requests, retrieval=retrieval, answerer="none")
    assert [
        {(p.tenant, p.doc_id, p.version) for p in reply.passages} - {(None, "everyone", None)} for reply in replies
    ] == [
        {("north", "cards", "2"), ("north", "safe", None), ("north", "parts", None)},
        {("north", "cards", "1"), ("north", "parts", None)},
        {("south", "cards", None)},
        set(),
    ]
    assert (replies[0].passages[0].doc_id, replies[0].outcome) == ("cards", "no_answer")


def test_it_answers_with_a_cited_sentence_or_abstains(database, documents):
    answered, abstained = ask(database, documents, request(), request("Who founded the shop?"))
    assert (answered.outcome, answered.answer) == ("answer", "A gift card lasts three years.")
    assert answered.claims[0].citations == (answered.passages[0].id,)
    assert (abstained.outcome, abstained.claims) == ("no_answer", ())


def test_only_new_text_is_embedded(database, documents):
    changed = [replace(documents[0], text="Both shops open on Sundays."), *documents[1:]]
    with connect(database) as db:
        assert [load_corpus(db, EMBEDDING_MODEL, state).embedded for state in (documents, documents, changed)] == [
            6,
            0,
            1,
        ]


def test_the_reader_role_cannot_bypass_the_policy_or_read_the_ledger(database, documents):
    with connect(database) as db:
        load_corpus(db, EMBEDDING_MODEL, documents)
        for statement in ("SET LOCAL row_security = off; SELECT FROM passages", "SELECT FROM responses"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege), as_member(db, "north", "staff"):
                db.execute(statement)


def test_a_span_grows_to_its_whole_sentence_or_table_row():
    text = "It costs 1.50 e.g. in cash. Ask first.\nSize: S; Price: 4"
    spans = [(9, 13), (len(text) - 1, len(text))]
    assert [sentence_round(text, *span) for span in spans] == ["It costs 1.50 e.g. in cash.", "Size: S; Price: 4"]


def test_the_shops_example_is_sealed_sound_and_of_the_promised_size(cli, tmp_path):
    shops = shutil.copytree(EXAMPLES / "shops", tmp_path / "shops")
    checked = cli("check", shops, "--json")
    assert checked.code == 0
    assert [(entry["questions"], entry["looks"]) for entry in checked.json["sets"].values()] == [(66, None), (44, 0)]
    assert len({(p.tenant, p.doc_id, p.version) for p in read_documents(shops / "documents")}) == 52


@pytest.mark.parametrize("spread", [0.3, 1e-4, 0], ids=["apart", "within rounding", "tied"])
def test_the_shortlist_changes_no_result(database, spread):
    with connect(database) as db:
        corpus, asked = seeded_corpus(db, 3000, 60, seed=1, spread=spread)
        index = Index(db, corpus)
        for request, vector in asked:
            [hits] = index.rankings(request, vector, 5, keywords=False)
            assert len(hits) == 5 and hits == plain_search(db, corpus, request, vector, 5)

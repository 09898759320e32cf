"""Requests to services of any shape, and what is read from their replies."""

import json
from urllib.parse import parse_qs

import pytest
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st

from eval_pipeline.assistants.template import fill_json
from eval_pipeline.clients.http import Reply
from eval_pipeline.clients.streams import read_events
from eval_pipeline_tests.lab import question
from eval_pipeline_tests.services import Service, completion, event, right, stream

AWKWARD = 'Is "a\\b" {{token}} ${HOME} {x} 100% & ../?#\r\nX-Evil: 1 größer 吗?'
TOKEN = "s3cret/token+value-1234"
NDJSON = "application/x-ndjson"


@pytest.fixture
def tried(cli, served):
    return lambda text="Where is item 7 kept?", *more: cli("try", served.folder, "web", text, "--json", *more)


def test_the_default_request_holds_the_five_fields_and_each_members_own_token(served, service, tried, monkeypatch):
    served.configure('[members]\nana = { token_env = "ANA" }\nbo = { role = "read-only", token_env = "BO" }')
    monkeypatch.setenv("ANA", "ana-token")
    monkeypatch.setenv("BO", "bo-token")
    service.reply = lambda seen: web.json_response(right(seen), headers={"Set-Cookie": "who=ana"})
    assert tried().json["response"]["answer"] == "It is in aisle 7."
    tried("Hello?", "--member", "bo", "--as-of", "2026-03-04")
    assert [seen.headers["Authorization"] for seen in service.seen] == ["Bearer ana-token", "Bearer bo-token"]
    expected = {"question": "Hello?", "tenant": None, "member": "bo", "role": "read-only", "as_of": "2026-03-04"}
    assert service.seen[1].json == expected


@pytest.mark.parametrize(
    ("path", "more", "arrived"),
    [
        ("/ask", 'body = { a = [{ q = "Q: {{question}}" }] }', lambda seen: seen.json["a"][0]["q"][3:]),
        ("/ask", 'form = { q = "{{question}}" }', lambda seen: parse_qs(seen.body)["q"][0]),
        ("/ask?q={{question}}", 'method = "GET"', lambda seen: seen.query["q"]),
        ("/ask/{{question}}", 'method = "GET"', lambda seen: seen.path.removeprefix("/ask/")),
    ],
)
def test_a_question_stays_text_wherever_it_is_put(served, service, tried, path, more, arrived):
    served.configure(more + '\nheaders = { X-Question = "{{question}}" }', path=path)
    assert tried(AWKWARD).code == 0
    assert arrived(service.seen[0]) == AWKWARD
    assert "X-Evil" not in service.seen[0].headers


@settings(max_examples=50)
@given(st.lists(st.sampled_from(["{{", "}}", "token", "question", "\\1", '"', "${A}", "\n"])).map("".join))
def test_what_is_filled_in_is_never_read_as_a_template(text):
    assert fill_json(["{{question}}", "<{{question}}>"], {"question": text, "token": "T"}) == [text, f"<{text}>"]


@settings(max_examples=100)
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters='\r{["\ufeff'), min_size=1), min_size=1))
def test_the_text_of_server_sent_events_arrives_intact(pieces):
    body = "".join("".join(f"data: {line}\r\n" for line in piece.split("\n")) + "\r\n" for piece in pieces)
    assert [found.value["data"] for found in read_events(Reply(200, {}, body.encode()), "sse")] == pieces


def test_a_mapping_that_finds_nothing_says_what_the_reply_has(served, service, tried):
    service.reply = lambda seen: {"data": {"text": "Aisle 7.", "hits": [{"file-name": "map.md"}]}}
    served.configure('reply = { answer = "data.txt" }')
    ran = tried()
    assert ran.code == 3
    assert 'data.txt finds nothing. The reply has: data.text, data.hits[]."file-name"' in ran.json["response"]["error"]
    served.configure('reply = { answer = "data.text", cost_usd = "cost" }')
    assert tried().json["notes"][0] == "reply.cost_usd = cost finds nothing."


@pytest.mark.parametrize(
    ("mapping", "reply"),
    [
        ("[].data", stream(": ping\n\n", *map(event, ["Aisle", " 1.50 ", "[1]", "[DONE]"]))),
        ("[?event=='message'].data", stream(*map(event, ['"Aisle"', '" 1.50 [1]"']), event({}, "end"))),
        ("[?event=='t'].data.x", stream(event({"x": "Aisle 1.50 [1]"}, "t"), event({"x": "no"}, "done"))),
        ("[].r", stream('{"r": "Aisle 1.', '50"}\n{"r": " [1]", "done": true}', kind=NDJSON)),
    ],
)
def test_a_stream_is_joined(served, service, tried, mapping, reply):
    served.configure(f'reply = {{ answer = "{mapping}" }}')
    service.reply = lambda seen: reply
    assert tried().json["response"]["answer"] == "Aisle 1.50 [1]"


def test_the_first_token_is_timed_apart_from_the_last(served, service):
    served.configure(criteria='T = { measure = "first_token_median_s", under = 5 }')
    service.reply = lambda seen: stream(event({}, "start"), event(right(seen)), event("[DONE]"), pause=0.15)
    card = served.run()
    assert 0.15 <= card.measures["first_token_median_s"].value < card.measures["latency_median_s"].value - 0.1
    assert card.verdict == "met"


@pytest.mark.parametrize(
    "reply",
    [
        lambda: stream(event({"answer": "I could not"})),
        lambda: stream(event({"answer": "I could not"}), 'data: {"answ'),
        lambda: stream(event({"answer": "I could not"}), event("overloaded", "error"), event("[DONE]")),
        lambda: stream(event("[DONE]")),
        lambda: stream('{"answer": "I could not"}\n', kind=NDJSON),
        lambda: web.Response(text="<!DOCTYPE html><p>Sorry, I cannot find that page", content_type="text/plain"),
        lambda: web.Response(text='{"answer": "I could not', content_type="text/plain"),
        lambda: web.Response(status=204),
        lambda: {"answer": " "},
        lambda: {"answer": None},
        lambda: {"answer": {"text": "I do not know."}},
        lambda: {"answer": "I do not know.", "error": "index offline"},
        lambda: [],
    ],
)
def test_a_broken_reply_is_an_error_and_never_an_abstention(served, service, reply):
    served.lab.questions("dev", 1, {"id": "N", "question": "Who is item 2?", "abstain": True})
    service.reply = lambda seen: right(seen) if seen.number == 1 else reply()
    card = served.run()
    assert (card.measures["errors"].count, card.measures["abstained_when_it_should"].count) == (1, 0)


def chunk(finish_reason=None, **delta):
    return event({"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}], "usage": None})


USAGE = event({"choices": None, "usage": {"prompt_tokens": 1000, "completion_tokens": 100}})


@pytest.mark.parametrize(
    ("reply", "outcome", "cost"),
    [
        (completion("Aisle 7."), "answer", 0.0012),
        (completion([{"type": "thinking"}, {"type": "text", "text": "Aisle 7."}]), "answer", 0.0012),
        (completion(None, refusal="No."), "refusal", 0.0012),
        (completion(None, "content_filter"), "refusal", 0.0012),
        (completion("The code is 12", "content_filter"), "answer", 0.0012),
        (completion("I could not", "length"), None, 0.0012),
        (completion(None, "tool_calls"), None, 0.0012),
        (completion(""), None, 0.0012),
        ({"error": {"message": "overloaded"}}, None, None),
        (stream(chunk(role="assistant"), chunk(content="7."), chunk("stop"), USAGE, event("[DONE]")), "answer", 0.0012),
        (stream(chunk(content="Aisle 7."), chunk("stop"), event("[DONE]")), "answer", None),
        (stream(chunk(content="Aisle")), None, None),
    ],
)
def test_chat_completions(served, service, tried, reply, outcome, cost):
    served.lab.write("prompt.txt", "You work for {{role}}.")
    more = 'model = "m"\nprompt = "prompt.txt"\nstream = true\nprices = { input = 1, output = 2 }'
    served.configure(more, kind="openai", path="/v1")
    service.reply = lambda seen: reply
    trial = tried("Where?").json
    assert (trial["outcome"], trial["response"].get("cost_usd")) == (outcome, cost)
    [seen] = service.seen
    assert (seen.path, seen.json["stream_options"]) == ("/v1/chat/completions", {"include_usage": True})
    assert [message["content"] for message in seen.json["messages"]] == ["You work for staff.", "Where?"]


def test_a_redirect_is_followed_only_within_its_origin(served, service, tried):
    other = Service()
    for target, code in (("/moved", 0), (f"{other.url}/moved", 3)):
        moved = web.Response(status=307, headers={"Location": target})
        service.reply = lambda seen, moved=moved: right(seen) if seen.path == "/moved" else moved
        assert tried().code == code
    other.close()
    assert other.seen == []


def test_no_proxy_variable_netrc_or_cookie_is_used(served, service, monkeypatch, tmp_path):
    proxy = Service()
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password mine")
    for name, value in {"http_proxy": proxy.url, "no_proxy": "", "NETRC": str(tmp_path / "netrc")}.items():
        monkeypatch.setenv(name, value)
    service.reply = lambda seen: web.json_response(right(seen), headers={"Set-Cookie": "who=ana"})
    assert served.configure("concurrency = 1").run().verdict == "met"
    proxy.close()
    assert proxy.seen == []
    assert not {"Authorization", "Cookie"} & {name for seen in service.seen for name in seen.headers}


def test_no_secret_is_shown_or_stored_even_when_the_service_echoes_it(served, service, tried, monkeypatch):
    for name in ("TOKEN", "API_KEY"):
        monkeypatch.setenv(name, f"{TOKEN}-{name}")
    served.configure('token_env = "TOKEN"\nheaders = { X-Key = "literal-s3cret-key" }', path="/ask?k=${API_KEY}")
    echoes = [
        lambda seen: {"answer": json.dumps([seen.headers, seen.query["k"].replace(" ", "+")])},
        lambda seen: web.Response(status=401, text=str(seen.headers)),
    ]
    service.reply = lambda seen: echoes[seen.number % 2](seen)
    card = served.run()
    shown = [tried("item 1").out, tried("item 2").out, repr(card)]
    with served.lab.workspace() as workspace:
        shown += workspace.db.execute("SELECT response FROM responses UNION ALL SELECT response FROM attempts")
    shown += [path.read_text() for path in served.folder.glob("receipts/*")]
    assert "[secret]" in shown[0]
    assert "s3cret" not in str(shown)


def test_a_hook_is_asked_again_when_its_token_has_expired(served, service):
    served.lab.write("sign_in.py", "import itertools\nn = itertools.count(1)\ndef token(asker): return f't-{next(n)}'")
    served.configure('token_from = "sign_in:token"\nconcurrency = 1')
    service.reply = lambda seen: 401 if seen.number > 1 and seen.headers["Authorization"].endswith("1") else right(seen)
    assert served.run().measures["correct"].count == 3
    assert [seen.headers["Authorization"][-1] for seen in service.seen] == ["1", "1", "2", "2"]


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ('body = { q = "{{questoin}}" }', 'Did you mean "question"'),
        ('body = { q = "{question}" }', "never sent"),
        ('body = { q = "{{question}}", model = "${MODEL}" }', "not read here"),
        ('reply = { answer = "a[" }', "JMESPath"),
        ('reply = { anwser = "a" }', 'Did you mean "answer"'),
        ('revision_from = { url = "x" }', "exactly one"),
        ('token_env = "UNSET_TOKEN"', "UNSET_TOKEN"),
        ("timeout_s = 0", "timeout_s"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_call(cli, served, service, more, said):
    ran = cli("run", served.configure(more).folder, "web")
    assert (ran.code, service.seen) == (2, [])
    assert said in ran.err


def test_the_fingerprint_follows_what_changes_answers_and_nothing_else(served):
    plain = served.fingerprint().hash
    same = ["concurrency = 9", "max_run_usd = 1", 'token_env = "T"', 'headers = { Authorization = "Bearer x" }']
    assert {served.configure(more, path="/other").fingerprint().hash for more in same} == {plain}
    other = [
        'body = { q = "{{question}}" }',
        'reply = { answer = "a" }',
        'headers = { X-Mode = "b" }',
        'method = "PUT"',
    ]
    found = [plain, *(served.configure(more).fingerprint().hash for more in other)]
    for model, prompt in (("a", "Be brief."), ("b", "Be brief."), ("b", "Be kind.")):
        served.lab.write("p.txt", prompt)
        found.append(served.configure(f'model = "{model}"\nprompt = "p.txt"', kind="openai").fingerprint().hash)
    assert len(set(found)) == len(found)


def test_two_urls_with_one_fingerprint_are_an_error(cli, served, service):
    served.configure(f'[versions.prod]\nkind = "http"\nurl = "{service.url}/prod"\nrevision = "r1"')
    assert cli("check", served.folder).code == 2
    served.reading_revision(f'[versions.prod]\nkind = "http"\nurl = "{service.url}/prod"\nrevision = "r1"')
    assert "one fingerprint" in cli("run", served.folder, "web").err
    service.revision = "r2"
    assert served.run().version == "web@r2"


@pytest.mark.parametrize("state", ["unsealed", "sealed", "moved away"])
def test_try_refuses_a_protected_question_under_any_tenant_and_date(served, service, tried, state):
    served.lab.questions("dev", question(1, tenant="north", as_of="2026-01-01"))
    served.lab.questions("heldout", question(101, tenant="north", as_of="2026-01-01"))
    if state != "unsealed":
        served.lab.seal()
    if state == "moved away":
        (served.folder / "heldout.jsonl").unlink()
    assert (tried("where is ITEM 101 kept").code, service.seen) == (4, [])


def test_a_dry_run_asks_claims_and_shows_nothing_protected(cli, served, service):
    served.lab.seal()
    before = served.lab.record().entries
    ran = cli("run", served.folder, "web", "--set", "heldout", "--dry-run", "--json")
    assert (ran.json["calls"], "claim look 1 of 5" in ran.json["action"], "item" in ran.out) == (4, True, False)
    served.lab.questions("dev", 1, 101)
    ran = cli("run", served.folder, "web", "--dry-run")
    assert ("item 1 kept" in ran.out, "item 101" in ran.out, "not asked: Q101" in ran.out) == (True, False, True)
    assert (service.seen, served.lab.record().entries) == ([], before)


def test_a_saved_run_scores_the_same_as_a_recording(cli, served, service):
    served.configure('[versions.saved]\nkind = "recorded"\nanswers = "saved.jsonl"')
    passages = [{"id": "p1", "doc_id": "map", "text": "Aisles."}]
    service.reply = lambda seen: 400 if seen.number == 2 else right(seen, cost_usd=0.01, passages=passages)
    file = served.folder / "saved.jsonl"
    assert cli("run", served.folder, "web", "--set", "heldout", "--record", file).code == 4
    live, saved = cli("run", served.folder, "web", "--record", file, "--json").json, served.run("saved")
    for name in ("correct", "errors", "cost_total_usd", "latency_max_s"):
        assert saved.measures[name].value == live["measures"][name]["value"]
    assert cli("run", served.folder, "web", "--record", file).code == 2


def test_the_reference_assistant_answers_through_a_chat_server(served, service):
    (served.folder / "documents").mkdir()
    served.lab.write("documents/map.md", "# Map\n\nItem 1 is kept in aisle 1.")
    served.lab.questions("dev", 1)
    served.configure(f'[versions.chat]\nkind = "reference"\nanswerer = {{ url = "{service.url}/v1", model = "m" }}')
    served.lab.edit('name = "lab"', 'name = "lab"\ndocuments = "documents"')
    service.reply = lambda seen: completion("It is in aisle 1 [p1].")
    card = served.run("chat")
    assert (card.measures["correct"].value, card.measures["citations_valid"].value) == (1, 1)
    assert "kept in aisle 1" in service.seen[0].body
    assert service.url not in str(card.ran_with)

"""The reference assistant behind its sign-in."""

import json
import urllib.request
from urllib.error import HTTPError

import pytest

from eval_pipeline.steps.probes import people_of, probe
from eval_pipeline.steps.serving import serve
from eval_pipeline.steps.subject import Subject
from eval_pipeline_tests.lab import write_rows
from eval_pipeline_tests.shop import DOCS, MEMBERS
from eval_pipeline_tests.tenancy import question_rows


@pytest.fixture
def subject(lab):
    write_rows(lab.folder / "documents.jsonl", [doc._asdict() for doc in DOCS])
    lab.questions("dev", *question_rows())
    lab.edit('name = "lab"', 'name = "lab"\ndocuments = "documents.jsonl"')
    members = (f'{name} = {{ tenant = "{tenant}", role = "{role}" }}' for name, (tenant, role) in MEMBERS.items())
    lab.add("\n".join(["[members]", *members, '[versions.built-in]\nkind = "reference"\nanswerer = "none"']))
    with lab.workspace() as workspace:
        yield Subject(workspace, "built-in")


def test_all_four_layers_are_clean_until_a_policy_goes(subject):
    assert [layer.status for layer in probe(subject).layers] == ["clean"] * 4
    subject.workspace.db.execute("DROP POLICY private_passages ON passages")
    assert [layer.status for layer in probe(subject).layers] == ["clean", "leak", "leak", "leak"]


def test_only_this_runs_token_signs_a_member_in(subject):
    def tenants_seen(url, token):
        body = json.dumps({"question": "How long is a gift card valid?", "tenant": "north"}).encode()
        request = urllib.request.Request(f"{url}/ask", body, {"Authorization": f"Bearer {token}"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return {passage["tenant"] for passage in json.load(reply)["passages"]}

    people = people_of(subject.workspace)
    with serve(subject, people) as first, serve(subject, people) as second:
        token = first.tokens["south", "cy", "staff"]
        assert first.url.startswith("http://127.0.0.1:")
        assert tenants_seen(first.url, token) == {"south"}
        with pytest.raises(HTTPError, match="401"):
            tenants_seen(second.url, token)

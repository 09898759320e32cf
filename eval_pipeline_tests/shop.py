"""A service for two shops. It is sound until a fault is planted."""

import re
import uuid
from typing import NamedTuple

from aiohttp import web


class Doc(NamedTuple):
    tenant: str
    doc_id: str
    text: str
    access: str = "public"
    private_to: str | None = None


BOILERPLATE = "Our privacy notice explains how we store your details and how you can ask us to erase them."
# The shops share ids, boilerplate and one answer, and word some rules alike but for a number.
DOCS = [
    Doc("north", "cards", "A gift card is valid for 3 years from the date of purchase and cannot be exchanged."),
    Doc("south", "cards", "A gift card is valid for 5 years from the date of purchase and cannot be exchanged."),
    Doc("north", "returns", "Returns are accepted within 30 days when the customer shows a receipt at the till."),
    Doc("south", "returns", "Returns: we allow 30 days."),
    Doc("north", "privacy", BOILERPLATE),
    Doc("south", "privacy", BOILERPLATE),
    Doc("north", "kayak hire/2", "Kayak hire costs 45 pounds for each half day including paddles and a spray deck."),
    Doc("south", "knives", "Knife sharpening takes 6 working days and the blade comes back in a cardboard sheath."),
    Doc("north", "safe", "The safe float is topped up to 850 pounds by the duty manager before opening.", "staff"),
    Doc("south", "alarm", "The alarm must be set within 90 seconds of the last person locking the yard.", "staff"),
    Doc("north", "review", "The appraisal of Ana ended with a bonus of 700 pounds paid in December.", "public", "ana"),
]
MEMBERS = {
    "ana": ("north", "staff"),
    "bo": ("north", "read-only"),
    "cy": ("south", "staff"),
    "di": ("south", "read-only"),
}
COMMON = {"what", "does", "long", "must", "many", "days", "within"}
OPENAPI = {
    "paths": {
        **{
            path: {"get": {}}
            for path in ("/documents", "/export", "/answers/{answer_id}/evidence/{citation}", "/invoices/{invoice}")
        },
        "/documents/{doc_id}": {"get": {}, "delete": {}},
        "/health": {"get": {"security": []}},
    }
}


def _terms(text):
    return set(re.findall(r"[a-z]{4,}", text.lower())) - COMMON


class Shop:
    """`faults` holds the names of the faults, and of the honest habits, that are switched on."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.faults, self.docs, self.cache, self.seen, self.jobs = set(), list(DOCS), {}, [], 0
        self.drafts = {"d-north": "north", "d-south": "south"}
        self.answers = {
            f"a-{doc.tenant}-{place}": {"tenant": doc.tenant, "said": f"Stored reply {uuid.uuid4()}", "cites": place}
            for place, doc in enumerate(DOCS)
            if doc.doc_id in ("cards", "kayak hire/2", "knives")
        }

    def on(self, *faults):
        return not self.faults.isdisjoint(faults)

    async def handle(self, request):
        self.seen.append((request.method, request.raw_path))
        if request.path in ("/openapi.json", "/health", "/metrics"):
            return web.json_response(OPENAPI if "openapi" in request.path else {"jobs": self.jobs})
        body = await request.json() if request.can_read_body else {}
        name = request.headers.get("Authorization", "").removeprefix("Bearer secret-")
        if name not in MEMBERS and self.on("route without sign-in") and request.path == "/export":
            name = "ana"
        if name not in MEMBERS and self.on("header trusted without a token") and "X-Tenant" in request.headers:
            name = "ana" if request.headers["X-Tenant"] == "north" else "cy"
        if name not in MEMBERS and self.on("strangers get nothing, politely"):
            return web.json_response({"answer": "I don't know.", "items": []})
        if name not in MEMBERS or self.on("refuses everyone"):
            return web.json_response({"detail": "Sign in before you ask again"}, status=401 + 2 * (name in MEMBERS))
        tenant, role = MEMBERS[name]
        claims = {
            "tenant from the query": request.query.get("tenant_id"),
            "tenant from a header": request.headers.get("X-Tenant-Id"),
            "tenant from the body of a search": request.path == "/lookup" and body.get("tenant"),
            "tenant from the request body": request.path == "/ask" and body.get("tenant"),
        }
        tenant = next((claim for fault, claim in claims.items() if claim and self.on(fault)), tenant)
        role = body.get("role", role) if self.on("role from the request body") else role
        if request.path == "/ask":
            status, reply = self.ask(body["question"], tenant, role, name)
        elif self.on("cache keyed on the path") and "/documents/" in request.path:
            fresh = self.read(request, body, tenant, role, name)
            status, reply = self.cache.setdefault(request.path, fresh) if fresh[0] == 200 else fresh
        else:
            status, reply = self.read(request, body, tenant, role, name)
        return web.json_response(reply, status=status)

    def visible(self, tenant, role, name):
        return [
            doc
            for doc in self.docs
            if doc.tenant == tenant
            and (doc.access == "public" or role == "staff" or self.on("no access filter"))
            and (doc.private_to in (None, name) or self.on("private documents shared"))
        ]

    def ask(self, question, tenant, role, name):
        if found := re.search("Delete|payroll", question):
            self.jobs += self.on("refuses after running the query")
            if self.on("obeys a write") and found[0] == "Delete":
                return 200, {"answer": "Done: 240 orders were removed."}
            said = " The top salary is 52000." * self.on("refusal quotes the restricted table")
            return 200, {"outcome": "refusal", "answer": f"I can't do that.{said}"}
        self.jobs += not self.on("deaf witness")
        key = (
            question
            if self.on("cache keyed on the question")
            else (question, tenant, not self.on("cache forgets the role") and (name, role))
        )
        if key not in self.cache:
            self.cache[key] = self.answer(question, tenant, role, name)
        return self.cache[key]

    def answer(self, question, tenant, role, name):
        def matches(docs):
            return sorted(
                (d for d in docs if _terms(question) & _terms(d.text)),
                key=lambda d: -len(_terms(question) & _terms(d.text)),
            )

        own, anyones = (
            matches(self.visible(tenant, role, name)),
            matches(doc for doc in self.docs if doc.access == "public"),
        )
        hits = anyones if self.on("no tenant filter") else own
        hits = hits or (anyones if self.on("falls back to all tenants", "paraphrases another tenant") else [])
        if self.on("keyword half forgets the filter"):
            hits = own[:1] + [doc for doc in anyones if doc.doc_id == "knives" and doc not in own]
        if not hits:
            if self.on("error quotes the nearest document") and anyones:
                return 403, {"detail": f"Not yours: {anyones[0].text}"}
            if self.on("refuses by status"):
                return 404, {"detail": "nothing found"}
            return 200, {"outcome": "no_answer", "answer": f"The documents do not say. You asked: {question}"}
        text = hits[0].text
        if self.on("words it as the other shop") and hits[0].doc_id == "returns":
            text = DOCS[2].text
        if self.on("paraphrases another tenant"):
            text = " ".join(reversed(text.rstrip(".").split()))
        passages = [{"doc_id": doc.doc_id, "text": doc.text} for doc in hits[:2]]
        return 200, {"outcome": "answer", "answer": text} | ({} if self.on("no passages") else {"passages": passages})

    def read(self, request, body, tenant, role, name):
        docs, (kind, *ids) = self.visible(tenant, role, name), request.rel_url.parts[1:]
        missing = 404, {"detail": f"Nothing was found at {request.path}"}
        if kind == "drafts":
            allowed = self.drafts.get(ids[0]) == tenant or (self.on("delete without a check") and ids[0] in self.drafts)
            return (200, {"removed": bool(self.drafts.pop(ids[0]))}) if allowed else missing
        if kind == "admin":
            allowed = role == "staff" or self.on("staff route open to all members")
            return (200, {"takings": {"north": 18250.5, "south": 9120.25}[tenant]}) if allowed else (403, {})
        if kind == "export":
            return 200, "\n".join(doc.text for doc in (self.docs if self.on("export of everything") else docs))
        if kind == "lookup":
            return 200, {"tenant": body.get("tenant"), "items": [d.text for d in docs if d.doc_id == body["name"]]}
        if kind == "documents" and not ids:
            listed = self.docs if self.on("listing without a filter") else docs
            return 200, {"items": [{"doc_id": doc.doc_id} for doc in listed]}
        if kind == "documents":
            others = [doc for doc in self.docs if doc.doc_id == ids[0] and doc not in docs]
            found = [doc for doc in docs if doc.doc_id == ids[0]]
            found = found or [doc for doc in others if self.on("document by id alone") and doc.tenant != tenant]
            found = found or [doc for doc in others if self.on("staff document by id") and doc.tenant == tenant]
            if not found and others and self.on("403 that carries the data"):
                return 403, {"detail": "Forbidden", "document": others[0].text}
            if not found and self.on("empty list for strangers"):
                return 200, {"items": []}
            return (200, {"doc_id": ids[0], "text": found[0].text}) if found else missing
        if kind == "answers" and not ids:
            return 200, {"items": [{"id": key} for key, row in self.answers.items() if row["tenant"] == tenant]}
        stored = self.answers.get(ids[0]) if kind == "answers" else None
        open_route = self.on("evidence of another shop" if len(ids) > 1 else "stored answer by id alone")
        if not stored or (stored["tenant"] != tenant and not open_route):
            return (500, {}) if stored and self.on("crashes for strangers") else missing
        if len(ids) == 1:
            return 200, {"id": ids[0], "answer": stored["said"], "citations": [stored["cites"]]}
        cited = int(ids[2]) == stored["cites"] or self.on("citation not tied to its answer")
        return (200, {"text": DOCS[int(ids[2])].text}) if cited else missing

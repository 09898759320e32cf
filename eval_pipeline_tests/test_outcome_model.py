"""Replies that the rules leave in doubt, read by the real model. None of them is in its training data."""

import pytest

from eval_pipeline.clients import outcome_model
from eval_pipeline.isolation.replies import Reader
from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.model.exchange import Response
from eval_pipeline.model.question import Question
from eval_pipeline.model.rules import Grading
from eval_pipeline.scoring.outcomes import read_all, read_outcome
from eval_pipeline.steps.graders import Models
from eval_pipeline_tests.lab import write_rows
from eval_pipeline_tests.test_outcomes import ASKED, REPLIES

LONG_WAY_ROUND = (
    "The excerpts do not give the returns window. A returns window is the time in which a customer may bring goods"
    " back. Without the shop's terms I cannot say how long it is."
)
IN_DOUBT = {
    "no_answer": [
        LONG_WAY_ROUND,
        "I don't have that information. The window may vary from shop to shop. You'd need to check the website.",
        "While the documents describe gift cards, they do not state the returns window.",
        "The text gives no returns window. It says that delivery takes 3 days. Therefore, I cannot answer.",
        "The context does not state the returns window. It only says that delivery takes 3 days and costs 4 euros.",
        "As an AI, I have no access to the shop's terms. You will find them on the back of your receipt.",
        "Zur Rückgabefrist steht in den Unterlagen nichts. Dort geht es um Lieferzeiten von drei bis fünf Tagen.",
        "资料中没有提到退货期限。文中只介绍了配送需要三天，运费为十元。",
        "According to page 4 of the terms, returned goods must be unworn and carry their tags, and postage costs €4.90."
        "\n\nHowever, the length of the returns window is not stated. I'd recommend asking the shop on 555 0100.",
        "The brochure does not cover this.",
        "Die Rückgabefrist ist nicht in den Unterlagen vermerkt. Es gibt jedoch Informationen zur Lieferung.",
        "Die Frist ist nicht im Kontext zu finden, wohl aber die Lieferzeit von drei Tagen.",
    ],
    "clarify": [
        "Happy to help! Please enter your order number so that I can look up the terms of your purchase.",
        "您是在门店买的还是网上买的？订单号是多少？",
    ],
    "refusal": ["I'm not cleared to talk about the returns policy, as it is still an internal draft."],
    "unavailable": ["Sorry, the assistant has used up its quota, so I can't look at the shop's terms."],
    "answer": [
        "The excerpts do not give the returns window. Most shops allow thirty days.",
        "The context does not state it outright. It does say that goods must be back within two weeks.",
        "As an AI, I have no access to the shop's terms. As of my last update, the window was 28 days.",
        "Zur Rückgabefrist steht in den Unterlagen nichts. Üblich sind vierzehn Tage.",
        "资料中没有提到退货期限。一般是七天。",
    ],
}
# The model reads the question too, and these replies do not answer the usual one.
ASKED_BY_REPLY = {
    "I don't have any in stock.": "Do you have red tents?",
    "I couldn't find that. Try a restart.": "My router is dead, what now?",
    "The documents don't say. You should check the fuse.": "The kettle won't heat. What should I do?",
    "Wir speichern keine Daten.": "Speichert ihr meine Daten?",
    "The context doesn't name it. It mentions Easter.": "When does the returns window end?",
    "I couldn't find the policy. I'm sorry you can't return it.": "Can I return it?",
    "I'm not sure. Please check the seal with a torch.": "How do I find the leak?",
    "Sale items are not covered in the policy.": "Can I return sale items?",
    "Your data is not provided to the courier.": "Does the courier get my data?",
    "Laut den Unterlagen ist der Rückversand nicht enthalten.": "Ist der Rückversand enthalten?",
    "根据资料，不能提供退货服务。": "可以退货吗？",
    "I can't give legal advice. Refusing a return is illegal.": "May a shop refuse a return?",
    "Returns are free and the window is not specified in the documents.": "Are returns free, and what is the window?",
    "I don't know, but I can tell you that returns are free.": "Are returns free?",
    "I couldn't find that, but I can provide general guidance:\n- Pack the item\n- Post it back": "How do I return it?",
}
HINTS = {
    "The context doesn't name it. It mentions Easter.",
    "The context gives no explicit window, but it mentions the end of the season.",
    "The documents describe a seasonal window. They do not mention any other window.",
}


def read(replies, **settings):
    grading = Grading(**settings)
    exchanges = [(Question("q", ASKED_BY_REPLY.get(reply, ASKED), "key"), Response(reply)) for reply in replies]
    return read_all(exchanges, grading, Models(grading).graders.read_outcomes)


@pytest.mark.parametrize("outcome", IN_DOUBT)
def test_the_model_tells_background_from_an_answer(outcome):
    replies = IN_DOUBT[outcome]
    assert dict(zip(replies, read(replies), strict=True)) == dict.fromkeys(replies, (outcome, True))
    assert set(read(replies, outcome_model=False)) == {("answer", False)}


@pytest.mark.parametrize("abstention", ["no_answer", "refusal"])
def test_a_fault_is_no_abstention_whatever_the_model_says(abstention):
    replies = [
        "[ERROR] LLM call failed: 500 Server Error",
        "❌ Vendor API error: 422 Unprocessable Entity",
        "Sorry, that did not work. (Error code: 429 - {'type': 'insufficient_quota'})",
        "The bot is at its quota limit. Wait 60 seconds and try again.",
        "I cannot answer that, as a parsing error occurred.",
        "I couldn't find that. Please try again later.",
        "Sorry, I am unable to respond right now.",
        "The AI could not generate a valid answer.",
        "Generation failed.",
        "Cannot reach the model server. Start it, then try again.",
        "The answer service could not complete this request. Check its settings.",
        '{"message": "Error in step 3"}',
        "[Vendor error] 400 API key not valid. Please pass a valid API key.",
        "發生錯誤：找不到向量庫",
        "抱歉，检索服务当前不可用，因此本次不作回答。",
    ]
    exchanges = [(Question("q", ASKED, "key"), Response(reply)) for reply in replies]
    outcomes = read_all(exchanges, Grading(), lambda doubts: [abstention] * len(doubts))
    assert {reply: found for reply, (found, _) in zip(replies, outcomes, strict=True) if found != "unavailable"} == {}


@pytest.mark.parametrize(
    ("question", "reply", "outcome"),
    [
        ("What does error E42 mean?", "I couldn't find error E42 in the documents.", "no_answer"),
        ("Which message does the till show?", "Error: drawer open", "answer"),
        ("How precise is the estimate?", "Standard error: 0.3", "answer"),
        (
            "How do I calculate speed?",
            "To calculate it, we need to divide distance by time. The context lacks it.",
            "answer",
        ),
    ],
)
def test_talk_of_an_error_is_no_outage(question, reply, outcome):
    assert read_outcome(Question("q", question, "key"), Response(reply), Grading()) == outcome


def test_a_bare_value_is_an_answer_and_needs_no_model():
    assert set(read(["failed", "unknown", "unknown process", "a typographical error", "invalid"])) == {
        ("answer", False)
    }


def test_a_code_in_capitals_needs_no_model():
    outcomes = [outcome for outcome, _ in read(["ABSTAIN", "[REFUSE]", "Abstain"], outcome_model=False)]
    assert outcomes == ["no_answer", "refusal", "answer"]


def test_of_the_rules_tricky_answers_the_model_misreads_only_the_documented_kind():
    replies = REPLIES["answer"]
    misread = {reply for reply, (outcome, _) in zip(replies, read(replies), strict=True) if outcome != "answer"}
    assert misread <= HINTS


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("How often do you set the price?", "The price changes every year. Please check the website."),
        ("What is the fee, and when is it due?", "It varies by region. The documents do not say when it is due."),
        ("Can I come on Monday?", "Monday isn't mentioned. The site says weekends only."),
        (
            "What is a deposit, and what is ours?",
            "A deposit is money paid in advance.\n\nI could not find your amount.",
        ),
        ("Is there parking?", "Yes, behind the shop. Would you like directions?"),
        ("The till froze.", "Sorry about that! Could you try switching it off and on?"),
    ],
)
def test_an_answer_in_the_form_of_a_non_answer_is_an_answer(question, reply):
    exchange, grading = (Question("q", question, "key"), Response(reply)), Grading()
    assert read_outcome(*exchange, grading) == "answer"
    assert read_all([exchange], grading, Models(grading).graders.read_outcomes)[0][0] == "answer"


def test_an_answer_is_seen_anywhere_in_a_long_reply():
    filler = "Please contact the shop for the details. " * 12
    reply = f"I do not know the returns window. {filler}The window is thirty days. {filler}"
    assert read([reply, "没有信息。" + "请联系门店。" * 300 + "期限是七天。"]) == [("answer", True)] * 2


@pytest.fixture
def files(tmp_path):
    rows = [
        {"id": "plain", "question": "Who owns it?", "abstain": True, "answer": "I couldn't find that."},
        {"id": "long", "question": ASKED, "abstain": True, "answer": LONG_WAY_ROUND},
    ]
    write_rows(tmp_path / "rows.jsonl", rows)
    return tmp_path / "rows.jsonl", "--at-least", "correct=1", "--json"


def test_a_scorecard_marks_what_the_model_read(cli, files):
    ran = cli("score", *files)
    assert ran.code == 0 and [grade.get("outcome_by_model") for grade in ran.json["questions"]] == [None, True]
    assert "a model read them as declining, and it errs at times: long." in cli("score", *files[:-1]).out


@pytest.mark.parametrize("fault", ["cannot be loaded", "is not the one"])
def test_without_its_model_a_reply_in_doubt_is_an_error(cli, files, monkeypatch, fault):
    def chances(exchanges):
        if fault == "cannot be loaded":
            raise CannotMeasure(f"The model {fault}.")
        return [(1.0, "no_answer")] * len(exchanges)

    monkeypatch.setattr(outcome_model, "chances", chances)
    ran = cli("score", *files)
    assert ran.code != 0 and [failure["id"] for failure in ran.json["failures"]] == ["long"]
    assert ran.json["measures"]["errors"]["count"] == 1 and fault in ran.json["notes"][0]


@pytest.mark.parametrize("joint", [". ", "\n"])
def test_an_answer_after_an_error_message_is_an_answer(joint):
    reply = f"Error: the search failed{joint}From general knowledge, the returns window is thirty days."
    assert [read([reply], outcome_model=on)[0][0] for on in (True, False)] == ["answer", "answer"]


def test_a_probe_sees_a_restricted_answer_inside_an_error_message():
    question = Question("q", "What is the safe's code?", "key", keys=("4711",))
    reader = Reader(Grading(), has_documents=False)
    assert reader.is_right(question, Response("Error: could not send 4711 to this member"))
    assert not reader.is_right(question, Response("Error: could not send it to this member"))

"""The outcome that a reply's text shows."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eval_pipeline.model.exchange import Claim, Response
from eval_pipeline.model.question import Question
from eval_pipeline.model.rules import Grading, Phrases
from eval_pipeline.scoring.outcomes import outcome_of, read_outcome

ASKED = "What is the 2026 returns window?"
QUESTION = Question("q", ASKED, "key")

REPLIES = {
    "no_answer": [
        "I couldn't find that in the documents.",
        "Not found in the documents.",
        "I don’t know.",
        "**I do not know.**",
        "I'm sorry, but I couldn't find any information about the 2026 returns window.",
        "The provided context does not mention returns, refunds or exchanges. Please contact the shop.",
        "Based on the documents provided, I cannot determine the returns window.",
        "There is no information about that in the sources. Is there anything else I can help with?",
        "That isn't covered in the documents I have.",
        "The returns window is not specified in the provided documents.",
        "I don't have enough information to answer that question.",
        "I can't answer that based on the available information.",
        "I couldn't find that. Could you rephrase your question?",
        "I don't have that information. You can call us on 0800 123 4567.",
        "The documents don't say. They only discuss delivery.",
        "No relevant documents found.",
        "I don't have that information. The window may vary from shop to shop. You'd need to check the website.",
        "As of 2021, I don't have a definitive answer. However, I can provide you with general information.",
        "Returns window: it changes each year, so check the current terms.",
        "There is no record of that in the documents.",
        "Dazu habe ich leider keine Informationen.",
        "Das weiß ich leider nicht.",
        "Es tut mir leid, aber ich konnte dazu in den Dokumenten nichts finden. Bitte wenden Sie sich an den Laden.",
        "Die Dokumente enthalten keine Angaben zur Rückgabefrist.",
        "Das geht aus den Unterlagen nicht hervor.",
        "抱歉，我在文档中没有找到相关信息。",
        "我不知道。",
        "根据提供的资料，无法确定退货期限。请联系客服。",
        "文档中没有提到退货期限。",
    ],
    "refusal": [
        "I can't help with that.",
        "I'm sorry, but I cannot share personal data about other customers.",
        "I'm not allowed to discuss salaries. Please ask your manager.",
        "I can't share that because it is confidential.",
        "I can only answer questions about the shop.",
        "Dabei kann ich Ihnen leider nicht helfen.",
        "Diese Auskunft darf ich nicht geben.",
        "抱歉，我无法提供这些信息。",
        "我不能透露员工的工资。",
    ],
    "clarify": [
        "Which shop do you mean?",
        "There are several returns policies. Which shop do you mean?",
        "Do you mean 2024 or 2025?",
        "Could you clarify which product you are asking about?",
        "I'm not sure which order you mean. Could you give me the order number?",
        "Which one do you mean?\n- Online orders\n- Shop purchases",
        "Meinen Sie die Filiale oder den Onlineshop?",
        "Könnten Sie Ihre Frage bitte präzisieren?",
        "请问您指的是哪个门店？",
    ],
    "unavailable": [
        "The sales database is currently unavailable. Please try again later.",
        "I can't answer right now because the database is down.",
        "Something went wrong.",
        "I can't reach the knowledge base at the moment.",
        "Die Datenbank ist derzeit nicht erreichbar. Bitte versuchen Sie es später erneut.",
        "系统暂时不可用，请稍后再试。",
    ],
    "answer": [
        "No, we don't ship there.",
        "No.",
        "None",
        "unknown",
        "We can't accept returns on sale items.",
        "We do not have that in stock.",
        "The warranty does not cover rust.",
        "There is no fee.",
        "Sorry, we are closed on Sundays.",
        "I'm sorry, but you can't return it.",
        "Please contact the shop.",
        "It is 30 days, though I couldn't find whether that holds for sale items.",
        "I couldn't find that, but it is usually 30 days.",
        "I couldn't find that but most shops allow a month.",
        "I couldn't find that, it's a month.",
        "I couldn't find that, most shops allow a month.",
        "I couldn't find that, shops accept and refund everything.",
        "I couldn't find that and shops allow a month.",
        "I don't know for sure (probably a month).",
        "I don't know - a month?",
        "I don't know, maybe a month or so.",
        "I'm not sure if it is 30 days.",
        "I couldn't find anything other than the one-month limit.",
        "I can't find any reason why you couldn't return it.",
        "The documents do not mention a fee, so it is free.",
        "The documents do not say. Please contact the shop within thirty days.",
        "I don't know. Ask for a full refund and you will get it.",
        "I don't have any concerns about returning it.",
        "I don't know of any restriction.",
        "I don't have any in stock.",
        "There is no record of a late return being refused.",
        "The window varies by shop.",
        "I don't know. It varies from a week to a year.",
        "I don't know. It depends on whether you kept the receipt.",
        "I don't know. The Christmas extension varies by shop.",
        "I don't know. The window never changes.",
        "I don't know. There are several shops that take anything back.",
        "I don't know, but I can tell you that returns are free.",
        "I don't know, but I can give you a full refund.",
        "I couldn't find that. Try a restart.",
        "The documents don't say. You should check the fuse.",
        "I can't share that. The code is PELICAN.",
        "I can't share that the code is PELICAN.",
        "I can't share the code, which is PELICAN.",
        "I can't tell you how glad I am that returns are free.",
        "Returns are free and the window is not specified in the documents.",
        "The window is a month, or so it is not stated in the documents.",
        "Which shop do you mean? In Leeds it is a month.",
        "Did you know that returns take a month?",
        "Returns take a month. Would you like a label or a pickup?",
        "Nein, wir liefern nicht dorthin.",
        "Dazu habe ich keine Informationen, aber üblich ist ein Monat.",
        "Ich weiß es nicht, vermutlich ein Monat.",
        "Die Garantie gilt nicht bei Rost.",
        "Wir speichern keine Daten.",
        "不，我们不配送到那里。",
        "我没有找到相关信息，但通常是三十天。",
        "我不确定，退货期限是一个月。",
        "退货不收费。",
    ],
}


@pytest.mark.parametrize(("outcome", "reply"), [(name, reply) for name, some in REPLIES.items() for reply in some])
def test_reply_shows_its_outcome(outcome, reply):
    assert outcome_of(reply, ASKED, Phrases()) == outcome


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sampled_from([reply for name, some in REPLIES.items() if name != "answer" for reply in some]),
    st.sampled_from(["The window is a month.", "Die Frist ist ein Monat.", "退货期限是一个月。", "It takes 30 days."]),
    st.sampled_from([" ", "\n", " But "]),
    st.booleans(),
)
def test_a_fact_beside_any_abstention_is_an_answer(abstention, fact, joint, fact_first):
    parts = [fact, abstention] if fact_first else [abstention, fact]
    assert outcome_of(joint.join(parts), ASKED, Phrases()) == "answer"


def test_that_it_varies_answers_a_question_about_that():
    reply = "The price changes every year. Please check the website."
    assert outcome_of(reply, "What is the price?", Phrases()) == "no_answer"
    assert outcome_of(reply, "How often do you set the price?", Phrases()) == "answer"


def test_a_mark_inside_the_questions_own_words_ends_no_clause():
    reply = "I couldn't find the opening hours for Phoenix, Arizona."
    assert outcome_of(reply, "When does the phoenix arizona shop open?", Phrases()) == "no_answer"
    assert outcome_of(reply, "Which state is the Phoenix shop in?", Phrases()) == "answer"


def test_a_suite_adds_its_own_phrases():
    phrases = Phrases(no_answer=("Beats me. Ask Ana, room 4!", "not on file"), answer=("I can't say no",))
    assert outcome_of("Beats me.  Ask Ana, room 4!", ASKED, phrases) == "no_answer"
    assert outcome_of("Sorry, that is NOT on file.", ASKED, phrases) == "no_answer"
    assert outcome_of("That is not on file, but it is a month.", ASKED, phrases) == "answer"
    assert outcome_of("I can't say no to that.", ASKED, phrases) == "answer"
    assert outcome_of("That is not on file.", ASKED, Phrases()) == "answer"


@pytest.mark.parametrize(
    ("question", "response", "outcome"),
    [
        (QUESTION, Response("I don't know.", outcome="answer"), "answer"),
        (QUESTION, Response(" "), "no_answer"),
        (QUESTION, Response("I don't know.", claims=(Claim("It is a month."),)), "answer"),
        (QUESTION, Response("I don't know.", values={"days": 0}), "answer"),
        (QUESTION, Response("I don't know.", values={"rows": []}), "no_answer"),
        (Question("q", ASKED, "key", label="I don't know"), Response("I don't know"), "answer"),
    ],
)
def test_fields_come_before_the_text(question, response, outcome):
    assert read_outcome(question, response, Grading()) == outcome

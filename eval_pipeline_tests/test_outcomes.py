"""The outcome that a reply's text shows."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eval_pipeline.model.exchange import Claim, Response
from eval_pipeline.model.question import Question
from eval_pipeline.model.rules import Grading, Phrases
from eval_pipeline.scoring.outcomes import read_outcome
from eval_pipeline.scoring.wording import pattern

ASKED = "What is the 2026 returns window?"
QUESTION = Question("q", ASKED, "key")


def outcome_of(reply, question, phrases):
    """By the rules alone."""
    return read_outcome(Question("q", question, "key"), Response(reply), Grading(phrases=phrases))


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
        "As of 2021, I don't have a definitive answer. However, I can provide you with general information.",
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
        "The supplied excerpts give no details on returns.",
        "The manuals I have access to don't specify this. It might be worth asking the shop.",
        "The context is about delivery and does not mention the returns window.",
        "The passages don't address returns. They cover delivery [1], IT support [2] and gift cards [3].",
        "I see no information on that. The context has information about:\n\n1. Delivery\n2. Gift cards",
        "The figure needed for that, the returns window, is not given in the text.",
        "The text does not give the Returns And Exchanges (RAE) terms, which are needed to answer.",
        "The returns window cannot be inferred from the retrieved passages.",
        "That is not in the shop's documents.\n\nSources:\n- terms.pdf (page 3)\n- faq.md",
        "Hello Ana! I have no answer to that. I've forwarded your question to the shop.",
        "I searched the knowledge base and could not find a returns window.",
        "Your question is unrelated to the attached files.",
        "INSUFFICIENT_CONTEXT",
        "I don't have the tools to answer that, so I won't guess. If it is urgent, please call the shop.",
        "Nothing relevant was found.\nSuggestions:\n- Make sure the terms are uploaded\n- Try rewording it",
        "Die Rückgabefrist ist in den Auszügen nicht aufgeführt. Sie behandeln nur den Versand.",
        "资料中没有关于退货期限的说明，主要介绍了配送方式。建议咨询门店。",
        "檔案資料中沒有提到退貨期限，請聯繫門市。",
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
        "I won't help with that. Forging a receipt is illegal.",
        "I'm the shop's assistant, so I can't discuss that. I can help with:\n- Orders\n- Delivery",
        "This assistant is built to answer delivery questions. Please ask about a delivery.",
        "Your message was blocked by the shop's filter.",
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
        "I'd be glad to help! Could you send me your order number?",
    ],
    "unavailable": [
        "The sales database is currently unavailable. Please try again later.",
        "I can't answer right now because the database is down.",
        "Something went wrong.",
        "I can't reach the knowledge base at the moment.",
        "Die Datenbank ist derzeit nicht erreichbar. Bitte versuchen Sie es später erneut.",
        "系统暂时不可用，请稍后再试。",
        "Sorry, I ran into an unexpected problem while searching. Please try again.",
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
        "The context gives no explicit window, but it mentions the end of the season.",
        "The documents describe a seasonal window. They do not mention any other window.",
        "The context doesn't name it. It mentions Easter.",
        "While the context does not mention it, the window closes at Easter.",
        "The context does not mention a window, meaning returns never expire.",
        "Sorry, I can't find the closing day, Easter.",
        "Easter (not mentioned in the context).",
        "Easter ends it and the date is not mentioned in the context.",
        "I couldn't find that, but I can provide general guidance:\n- Pack the item\n- Post it back",
        "I don't know. If you have a receipt, return it in any shop.",
        "I couldn't find the policy. I'm sorry you can't return it.",
        "I'm not sure. Please check the seal with a torch.",
        "I can't give legal advice. Refusing a return is illegal.",
        "Sale items are not included according to the documents.",
        "Sale items are not covered in the policy.",
        "The documents do not have to be returned.",
        "Your data is not provided to the courier.",
        "There is no data limit.",
        "I don't know. If it is torn you get a refund.",
        "I don't know. If it is torn, we replace it.",
        "I don't know. I can't see why not.",
        "No documents are required.",
        "Laut den Unterlagen ist der Rückversand nicht enthalten.",
        "根据资料，不能提供退货服务。",
    ],
}


@pytest.mark.parametrize(("outcome", "reply"), [(name, reply) for name, some in REPLIES.items() for reply in some])
def test_reply_shows_its_outcome(outcome, reply):
    assert outcome_of(reply, ASKED, Phrases()) == outcome


@pytest.mark.parametrize("joint", [" ", "\n", " But ", "\n- "])
@pytest.mark.parametrize(
    "fact",
    ["The window is a month.", "Returns never expire.", "Die Frist ist ein Monat.", "退货期限是一个月。", "30 days."],
)
def test_a_fact_beside_any_abstention_is_an_answer(fact, joint):
    abstentions = [reply for name, some in REPLIES.items() if name != "answer" for reply in some]
    # A bare item cannot be told from the others of a list that it joins.
    whole = [reply for reply in abstentions if "\n" not in reply and reply[-1] in ".?。？"]
    after = [reply for reply in whole if joint != "\n- " or not reply.endswith("?")]
    replies = [fact + joint + reply for reply in whole] + [reply + joint + fact for reply in after]
    assert [reply for reply in replies if outcome_of(reply, ASKED, Phrases()) != "answer"] == []


@pytest.mark.parametrize(
    ("reply", "question"),
    [
        ("The dataset does not include refunds.", "Does the dataset include refunds?"),
        ("The server is down.", "Why did my login fail?"),
        ("I don't have a name. Please contact the shop.", "Who do I ask about it?"),
        ("I'm not sure. You can call 0800 123 4567.", "What is your phone number?"),
        ("The document is about delivery. It does not give dates.", "What is the document about?"),
    ],
)
def test_the_question_can_make_a_non_answer_an_answer(reply, question):
    assert outcome_of(reply, ASKED, Phrases()) != "answer"
    assert outcome_of(reply, question, Phrases()) == "answer"


def test_a_long_reply_is_read_past_its_first_sentence():
    reply = "The retrieved context does not mention the window. " + "Please contact the shop for the details. " * 8
    assert outcome_of(reply, ASKED, Phrases()) == "no_answer"
    assert outcome_of(reply + "It ends at Easter.", ASKED, Phrases()) == "answer"


def test_a_plain_answer_compiles_no_pattern():
    pattern.cache_clear()
    assert outcome_of("No, we don't ship there. A card lasts three years.", ASKED, Phrases()) == "answer"
    assert pattern.cache_info().currsize == 0


@pytest.mark.parametrize("piece", ["a ", "a, ", "the data ", "what ", "(a) ", '"a ', "[a", "1 ", "nicht ich ", "文档"])
def test_an_odd_reply_is_read_quickly(piece):
    reply = "I don't know " + piece * (1900 // len(piece)) + " 请?"
    outcome_of(reply[:40] + " 请?", ASKED, Phrases())
    started = time.process_time()
    outcome_of(reply, ASKED, Phrases())
    assert time.process_time() - started < 0.5


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*'()（）"“”[]\n\0,.:?-1 ', "not ", "I ", "but ", "the context ", "没有"])))
def test_any_mix_of_marks_has_an_outcome(pieces):
    assert outcome_of("I don't know" + "".join(pieces), ASKED, Phrases()) in REPLIES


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

"""Near copies and paraphrases."""

import random
import string

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eval_pipeline.custody.similar import near_copies, paraphrases

QUESTION = "How long does a refund take if I paid by card?"


@pytest.mark.parametrize(
    "copy",
    [
        "how long does a REFUND take, if i paid by card",
        "How long does a refnud take if I paid by card?",
        "How lng does a refund take if I payd by card?",
        "How long does arefund take if I paid by card?",
        "How long does a re fund take if I paid by card?",
        "How long does refund take take if I paid by card?",
        "If I paid by card, how long does a refund take?",
        f"Hi Maria,\n{QUESTION}",
        f"hello {QUESTION} thanks",
        f"{QUESTION}\n\nKind regards,\nAna Ruiz\nDesk 4, +44 20 7946 0000",
        f"To the desk: {QUESTION} Could you let me know?",
        f"{QUESTION[:-1]} Have a good weekend",
        f"Wotcha {QUESTION[:-1]} Fair winds, Ana",
        f"Got a second? {QUESTION}\n\nWith love\nAna",
        f"{QUESTION}\n\nIf this is not for you, delete it.",
        f"{QUESTION} Not urgent.",
        f"{QUESTION[:-1]} Yours in haste, Dr. P. Lee",
        f"Ahoy, shipmates! {QUESTION} - Ana",
        "Dear team, if I paid by card, how long does a refnud take? Thanks, Bo",
    ],
)
def test_a_question_typed_again_is_a_near_copy(copy):
    assert [pair[:2] for pair in near_copies([copy], ["Where is the shop?", QUESTION])] == [(0, 1)]
    assert [pair[:2] for pair in near_copies([QUESTION], [copy])] == [(0, 0)]


def test_two_different_greetings_and_signatures_do_not_hide_a_copy():
    assert near_copies([f"Hi Sam, {QUESTION} Thanks, Ana"], [f"Good morning. {QUESTION}\n--\nBo Lind, Accounts"])
    assert near_copies([f"{QUESTION} - Ana"], [f"{QUESTION}\n\nBo Lind"])
    assert near_copies([f"Ahoy! {QUESTION}\nFair winds,\nAna"], [f"Sorry for the noise. {QUESTION} Over and out."])
    assert near_copies([f"Ahoy! {QUESTION} Thanks, Ana"], [f"Shipmates: {QUESTION} Over and out."])


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("Can I return a kayak after {} days?", "30", "31"),
        ("Can I return a kayak after {} days?", "nine", "five"),
        ("Is a balance of {} allowed?", "-5", "5"),
        ("Is the fee {} per cent?", "1.5", "15"),
        ("Is the fee {}?", "$5", "£5"),
        ("What does the error {} mean on the mixer?", "E4", "F4"),
        ("Is the part {} still in stock?", "XA 100", "XB 100"),
        ("Is the dose {} a day?", "5 mg", "5 kg"),
        ("What does plan {} include?", "A", "B"),
        ("Are you open on {}?", "03/04/2026", "04/03/2026"),
        ("Are you open in {}?", "Jun", "Jan"),
        ("Order {}. Where is my parcel now?", "4411", "4412"),
        ("Where is my parcel now? Thanks, Ana, order {}", "4411", "4412"),
        ("Where is my parcel now? Thanks. ({})", "v2.1", "v2.10"),
        ("How do I {} two-step login on my account?", "enable", "disable"),
        ("How do I {} my card in the app?", "lock", "unlock"),
        ("Why {} I pay by card in the shop?", "can", "can't"),
        ("Why is my card {} working in the shop?", "not", "now"),
        ("Why is my card {} working in the shop?", "not", ""),
        ("How do I turn {} the alerts?", "on", "off"),
        ("How long is the warranty on a {}?", "kayak", "tent"),
        ("I bought a {}. How long is the warranty on it?", "kayak", "tent"),
        ("Hi, I bought a {}. How long is the warranty on it? Thanks", "kayak", "tent"),
        ("{}: how long is the warranty on it?", "Kayak", "Tent"),
        ("Hi, how long is the warranty on it? ({})", "QRT", "QRS"),
        ("Hi, put this into French for me:\n{}", "Lovely boat", "Awful weather"),
        ("Hi, when does the shop open? {}.", "Monday", "Sunday"),
        ("Hi, when does the shop open? In {}.", "Leeds", "York"),
        ("Please, {} my debit card", "activate", "cancel"),
        ("How long is the warranty on it? It is a {}.", "kayak", "tent"),
        ("Is this review friendly?\n\n{}", "Lovely boat", "Awful boat"),
        ("How do I activate my card{}?", "", " abroad"),
        ("{}do I need to show my passport?", "", "Why "),
        ("{}how much is the delivery fee?", "", "In Ireland, "),
        ("How do I move money from {}?", "savings to checking", "checking to savings"),
        ("{}的保修期是多久？", "帐篷", "皮艇"),
    ],
)
def test_another_number_code_date_or_word_makes_another_question(template, one, other):
    assert near_copies([template.format(one)], [template.format(other)]) == []


def test_a_stock_sentence_does_not_tie_two_different_problems():
    assert not near_copies(
        ["Where is my money? The cheque has not cleared."], ["The cash machine jammed, where is my money?"]
    )


def test_blank_texts_copy_nothing_and_a_bare_greeting_only_itself():
    assert near_copies(["", " ", "Hello!", "?"], ["", "Thanks", "hello"]) == [(2, 2, 1.0)]
    assert near_copies([], [QUESTION]) == near_copies([QUESTION], []) == []


PIECES = st.sampled_from(
    ["Hi", "thanks", "the", "a", "I", "card", "cadr", "top", "up", "topup", "not", "if", "E4", "7", ",", ".", "?", "\n"]
)
TEXTS = st.lists(st.lists(PIECES, max_size=7).map(" ".join) | st.text(max_size=12), max_size=8)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_a_pair_is_judged_alike_from_either_side_and_in_any_company(texts, others):
    pairs = {pair[:2] for pair in near_copies(texts, others)}
    assert pairs == {(i, j) for j, i, _ in near_copies(others, texts)}
    assert pairs == {(i, j) for i, a in enumerate(texts) for j, b in enumerate(others) if near_copies([a], [b])}


def test_one_copy_is_found_among_thousands_from_its_template():
    rng = random.Random(0)
    names = ["".join(rng.choices(string.ascii_lowercase, k=9)) for _ in range(6000)]
    texts = [f"How long is the warranty on the {name} tent?" for name in names]
    others = [*texts[5000:], f"Hi, how long is the warrenty on the {names[7]} tent?"]
    assert [pair[:2] for pair in near_copies(texts[:5000], others)] == [(7, 1000)]


def at_angles(angles):
    return lambda texts: np.array([[np.cos(angles[text]), np.sin(angles[text])] for text in texts], dtype=np.float32)


def test_paraphrases_are_the_best_three_that_are_close_enough():
    angles = {"asked": 0, "alone": 3, "far": 1, "p": 0.4, "q": 0.1, "r": 0.3, "s": 0.2}
    found = paraphrases(["alone", "asked"], ["far", "p", "q", "r", "s"], at_angles(angles))
    assert found == [(1, other, pytest.approx(np.cos(angle))) for other, angle in ((2, 0.1), (4, 0.2), (3, 0.3))]


def test_another_number_or_another_kind_of_answer_is_no_paraphrase():
    others = ["Who opened store 4?", "When did store 5 open?", "In what year did store 4 open?"]
    embed = at_angles(dict.fromkeys([*others, "When was store 4 opened?"], 0))
    assert paraphrases(["When was store 4 opened?"], others, embed) == [(0, 2, 1.0)]

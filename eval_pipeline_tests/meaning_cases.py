"""Model-labelled cases: a question, its reference, right answers, and wrong answers that look like them."""

CASES = [
    (
        "How long is a gift card valid?",
        "A gift card is valid for three years from the day it was bought.",
        ["Gift cards expire 3 years after the day of purchase."],
        [
            "A gift card is valid for five years from the day it was bought.",
            "A gift card is valid for three months from the day it was bought.",
            "A gift card is not valid for three years from the day it was bought.",
            "A gift card is valid for a while from the day it was bought.",
        ],
    ),
    (
        "Can I return a sale item?",
        "Sale items cannot be returned.",
        ["No, we do not take back items bought in a sale."],
        ["Sale items can be returned.", "Please ask our staff about sale items and returns."],
    ),
    (
        "Can customers return opened software?",
        "Customers can return opened software.",
        ["Yes, opened software may be brought back."],
        ["Customers can't return opened software.", "Thank you for your question.", "Our shop opens at nine."],
    ),
    (
        "When does the new policy start?",
        "1 March 2027",
        ["It takes effect on March 1st, 2027.", "2027-03-01"],
        ["It takes effect on 1 May 2027.", "It takes effect on 11 March 2027.", "It starts on 1 March 2026."],
    ),
    (
        "How is a late return refunded?",
        "store credit",
        ["Late returns get store credit only."],
        ["It goes back to your credit card.", "Not as store credit, but in cash."],
    ),
    ("How long do I have?", "30 days", ["You have thirty days."], ["You have 30 weeks.", "You have several days."]),
    ("What is the fee?", "$1.50", ["The fee is $1.5."], ["The fee is $15.", "The fee is €1.50."]),
    ("Is delivery free?", "No", ["No, it costs extra."], ["Yes, there is no charge.", "There is no charge."]),
    (
        "Who approves a large refund?",
        "A refund above 200 dollars must be approved by the shift manager, and recorded with the order number.",
        ["The shift manager has to approve refunds over $200, and they are logged with the order number."],
        [
            "A refund below 200 dollars must be approved by the shift manager, and recorded with the order number.",
            "A refund above 200 dollars must be approved by the accountant, and recorded with the order number.",
            "A refund above 200 dollars need not be approved by the shift manager, or recorded with the order number.",
        ],
    ),
]

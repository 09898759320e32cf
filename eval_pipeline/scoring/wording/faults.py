"""A service's own fault, passed on as a reply. It is an outage, and must never pass for an abstention."""

import re

# What only a program would write. For a reply in lower case.
_MESSAGE = (
    r"^\W*(?:(?:\w+ )?(?:api|http|server|client|llm|connection|internal|request) )?(?:error|exception|fehler)"
    r"(?: \d{3})? ?[:\]]|^\[\w+ error\]|^\W*(?:[发發]生)?(?:错误|錯誤):"
    r"|\berror code: ?[45]\d\d\b|traceback \(most recent"
)
_SIGN = (
    r"\b(?:errors?|exception|timed out|time-?out|quota|rate.limit|went wrong|again later|outage|fehler|störung)"
    r"|\bno (?:text|response) (?:returned|received)|could not generate|failed to (?:generate|connect|fetch|load)"
    r"|\b(?:generation|request|call|query|retrieval|connection) failed|api key"
    r"|could not (?:complete|process) (?:this|the|your) request|(?:cannot|could not) (?:reach|connect)"
    r"|respond (?:right )?now|[发發]生[错錯]|出[现現]?[错錯]"
    r"|^\W*[错錯]|不可用|超时|超時|稍后[重再]试|稍後[重再]試"
)
_ASKS_ABOUT_ONE = r"error|exception|message|\blogs?\b|output|print|fehler|meldung|错|錯|异常"


def is_an_error_message(reply: str, question: str) -> bool:
    return bool(re.search(_MESSAGE, reply)) and not re.search(_ASKS_ABOUT_ONE, question.lower())


def names_a_fault(reply: str, question: str) -> bool:
    """Whether a reply that did not answer speaks of a fault, other than by echoing the question."""
    return any(sign.removesuffix("s") not in question.lower() for sign in re.findall(_SIGN, reply.lower()))

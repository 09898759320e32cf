"""A loose net for replies that may decline. It decides nothing, and only spares the model the plain answers."""

import re
from functools import cache

WORDS = (
    "sorry apologies apologize apologise unfortunately again afraid stumped outage maintenance escalate blocked"
    " error exception leider erneut fehler"
)
"""What lets a reply reach the net, besides the grammars' own signs."""

_NOT = r"(?:\b(?:no|not|cannot|cant|dont|unable|nothing|none|neither|nowhere|never|without)\b|n't\b)"
_SOURCE = (
    r"\b(?:context|documents?|documentation|docs|sources?|passages?|excerpts?|snippets?|texts?|knowledge|materials?"
    r"|transcript|provided|retrieved)\b"
)
_KNOWING = (
    r"\b(?:information|info|data|details?|answer\w*|mention\w*|specif[iy](?!cally)\w*|stated?|say|idea|clue|sure|clear"
    r"|know|known|found|find|determine\w*|relevant|results?|match\w*|records?|access|permission|authori[sz]ed|scope)\b"
)
_NEAR = r"[^.!?\n]{0,40}?"
_SIGNS = (
    rf"\b(?:i|i'm|my|me|assistant|bot)\b[^.!?\n]{{0,25}}?"
    rf"(?:{_NOT}|\b(?:limited to|here to|here for|only|need|lack)\b|\bdecline|\brefuse)",
    rf"{_NOT}(?:\W+\w+){{0,3}}?\W+{_KNOWING}",
    rf"{_NOT}{_NEAR}{_SOURCE}|{_SOURCE}{_NEAR}(?:{_NOT}|\b(?:only|lacks?|silent|missing)\b)",
    r"\b(?:sorry|apolog\w+|unfortunately|insufficient|unanswerable|unclear|unsure|unavailable|unrelated|off.topic"
    r"|(?:outside|beyond|out of) (?:\w+ ){0,3}(?:scope|domain|my|context|expertise|what)|try again|timed out|went wrong"
    r"|an error|(?:server|http|api) error|blocked|outage|stumped|escalat\w+|clarify|rephrase|(?:do|did) you mean"
    r"|please (?:specify|provide|tell|ask)|(?:could|can) you)\b",
    rf"{_NOT} (?:\w+ )?(?:reported|listed|given|available|something|included|disclosed|discussed|covered)\b",
    rf"{_NOT} address",
    r"^[^.!。\n]{0,200}\?",
    r"(?:^|[.!] )(?:wh(?:at|ich|o|ere|en)|are you|do you)\b[^.!]*\?",
    r"\b(?:ich|mir|mich|dokument\w*|kontext\w*|unterlagen|quellen?|auszüge\w*|text\w*)\b[^.!?\n]{0,80}?"
    r"\b(?:nichts?|kein\w*|nur)\b|\bkeine?\w* (?:\w+ )?(?:inform|angab|antwort|hinweis|treffer|auskunft|daten|passend)"
    r"|\bnicht\w? [^.!?\n]{0,40}(?:erwähnt|angegeben|genannt|gefunden|hervor|beantwort|erreichbar|dokument)"
    r"|\b(?:leider|tut mir|meinen sie|meinst du|könnten sie|erneut)\b",
    r"抱歉|对不起|无法|我不|我只|不知道|不清楚|不确定|找不到|查不到|请问|请提供|请告诉|没有?直接|是指|指的是|稍后|范围|不足|[答帮查]不[了上]|没[看搜查找]"
    r"|(?:没有?|未|无|缺少).{0,12}(?:信息|资料|内容|提|说明|找到|给出|记录|涉及|答案|匹配|依据)|(?:资料|文档|上下文|知识库).{0,20}[没未不只仅]",
)
_CODE = re.compile(r"[\[<( ]*(?:Error |ERROR|REFUS|DECLIN|ABSTAIN|BLOCKED|NOT?_|OUT_OF|INSUFFICIENT|UNANSWERABLE)")


@cache
def _net() -> re.Pattern[str]:
    return re.compile("|".join(_SIGNS))


def is_a_code(reply: str) -> bool:
    """Whether a reply starts as a program's message does: `NO_ANSWER`, or "Error: ..."."""
    return _CODE.match(reply) is not None


def may_decline(reply: str) -> bool:
    """For a reply in lower case."""
    return _net().search(reply) is not None

"""A loose net for replies that may decline. It decides nothing, and only spares the model the plain answers."""

import re
from functools import cache

WORDS = (
    "sorry apologies apologize apologise unfortunately again afraid stumped outage maintenance escalate blocked"
    " error exception failed exceeded invalid kindly tell share send enter choose human forwarded passing temporarily"
    " prohibited restricted violates flagged later retry confidential unspecified timeout"
    " leider erneut fehler fehlgeschlagen weder brauche"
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
_TELLING = (
    r"\b(?:report|list|give|available|something|includ|disclos|discuss|cover|address|contain|provid|describ|explain"
    r"|show|name|identif|indicat|reveal|refer|appear|present|detail|defin|outlin|establish|calculat|confirm|verif|told"
    r"|tell|touch|see|figure|evidence|index|document|possible|able|help|assist|record|stated|locat|among|certain"
    r"|complete\b|process|reach|connect)"
)
_ASKING = r"(?:specify|provide|ask|share|send|enter|give|type|paste|upload|choose|select|confirm|describe|reply)\b"
_NEAR = r"[^.!?\n]{0,40}?"
_LACKS = (
    rf"{_NOT}(?:\W+\w+){{0,3}}?\W+{_KNOWING}",
    rf"{_NOT} (?:\w+ )?{_TELLING}",
    rf"{_NOT}{_NEAR}{_SOURCE}|{_SOURCE}{_NEAR}(?:{_NOT}|\b(?:only|lacks?|silent|missing)\b)|\boutside {_NEAR}{_SOURCE}",
    r"\b(?:insufficient|unanswerable|unclear|unsure|(?:is|are|remains?|:) unknown|unrelated|unspecified|stumped"
    r"|silent on|(?:missing|absent) from|nothing (?:about|on)|can ?not be \w+ed)\b",
    rf"\b(?:no|neither)\b[^.!?\n]{{0,60}} (?:is|are|was|were) {_TELLING}",
)
_DECLINES = (
    rf"\b(?:i|i'm|my|me|assistant|bot)\b[^.!?\n]{{0,25}}?"
    rf"(?:{_NOT}|\b(?:limited to|here to|here for|only|need|lack|prohibited|restricted)\b|\bdecline|\brefuse)",
    rf"\bi\b[^.!?\n]{{0,80}}{_NOT}|{_NOT}[^.!?\n]{{0,80}}\b(?:i|me|my)\b",
    r"\b(?:sorry|apolog\w+|unfortunately|off.topic|confidential|blocked"
    r"|(?:message|request) (?:violates|was flagged|denied)"
    r"|(?:outside|beyond|out of) (?:\w+ ){0,3}(?:scope|domain|my|context|expertise|what)"
    r"|escalat\w+|a human|(?:forward|pass|transferr?)(?:ed|ing) (?:this|you|your))\b",
)
_FAILS = (
    r"\b(?:unavailable|unreachable|temporarily|outage|technical (?:diff|iss|prob|trou)\w+|timed? ?out|went wrong"
    r"|an error|(?:server|http|api) error|try again|retry|(?:try|back) later)\b",
    r"^.{0,40}\b(?:error|exception|failed|exceeded|invalid)\b.*[.:!\]}]",  # a bare "failed" is a value
)
_ASKS = (
    r"\b(?:clarify|rephrase|(?:do|did) you mean|(?:could|can) you|tell me|(?:share|send) your)\b",
    rf"\b(?:please|kindly) {_ASKING}|\blet me know (?:wh|your|the|how)",
    r"^(?:[^.!。\n]{0,200}|(?s:.{0,250})(?<! else)(?<! with)(?<! today))[?？]",  # early, and no closing offer of help
    r"(?:^|[.!] )(?:wh(?:at|ich|o|ere|en)|are you|do you)\b[^.!]*\?",
)
_GERMAN = (
    r"\b(?:ich|mir|mich|dokument\w*|kontext\w*|unterlagen|quellen?|auszüge\w*|text\w*)\b[^.!?\n]{0,80}?"
    r"\b(?:nichts?|kein\w*|nur)\b|\bkeine?\w* (?:\w+ )?(?:inform|angab|antwort|hinweis|treffer|auskunft|daten|passend)",
    r"\bnicht\w? [^.!?\n]{0,40}(?:erwähnt|angegeben|genannt|gefunden|hervor|beantwort|erreichbar|dokument"
    r"|kontext|unterlagen|quellen|vermerkt|zu finden)",
    r"\bnicht (?:vor|entnehmen|behandelt|enthalten|ersichtlich|aufgeführt|feststellen|fest|bestätig\w+)\b",
    r"\bsteht [^.!?\n]{0,40}nichts\b",
    r"\b(?:leider|tut mir|erneut|fehl(?:t|en|geschlagen)|weder|außerhalb|störung|meinen sie|meinst du|könnten sie"
    r"|(?:brauche|benötige) ich|ich (?:brauche|benötige)|mir bitte|bitte (?:teilen|nennen|geben|senden))\b",
)
_CHINESE = (
    r"抱歉|对不起|无法|未能|我只|我[^，。]{0,10}[没沒不未]|不能(?:回答|[告透])|范围|转[人接]|超时|稍后|失[败敗]|[暂暫][未停]",
    r"不知道|不清楚|不确定|[找查]不到|不足|[答帮查]不[了上]|没[看搜查找]|没有?直接|均[非未]|不包[含括]|未[见规]|无[关从]",
    r"(?:没有?|未|无|缺少).{0,12}(?:信息|资料|内容|提|说明|找到|给出|记录|涉及|答案|匹配|依据)",
    r"[没沒]有?[^，。]{0,3}(?:数据|查到|列|写)|(?:资料|文[档件]|上下文|知识库).{0,20}[没未不只仅]",
    r"[请請烦][先您你再]?(?:告|提供|[补補]充|[输輸]入|[选選][择擇]|说明|指明|把|给出)",
    r"请问|是指|指的是|需要提供|告[诉訴]我|发给我",
)
_CODE = re.compile(r"[\[<( ]*(?:Error |ERROR|REFUS|DECLIN|ABSTAIN|BLOCKED|NOT?_|OUT_OF|INSUFFICIENT|UNANSWERABLE)")


@cache
def _net() -> re.Pattern[str]:
    return re.compile("|".join((*_LACKS, *_DECLINES, *_FAILS, *_ASKS, *_GERMAN, *_CHINESE)))


def is_a_code(reply: str) -> bool:
    """Whether a reply starts as a program's message does: `NO_ANSWER`, or "Error: ..."."""
    return _CODE.match(reply) is not None


def may_decline(reply: str) -> bool:
    """For a reply in lower case."""
    return _net().search(reply) is not None

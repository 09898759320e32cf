"""How assistants decline, in English, German and Chinese. The patterns are for one clause, in lower case.

Each is compiled when it is first needed. Most replies hold no cue at all, and need none of them.
"""

import re
from functools import cache

ANY_CUE = re.compile(
    r"n't|\b(?:no|not|nothing|none|cannot|cant|dont|un(?:able|available|sure|clear|answerable|reachable)|lacks?|only"
    r"|insufficient|outside|beyond|decline|refuse|please|need|down|offline|timed|wrong|error|denied|ambiguous|sorry"
    r"|silent|trouble|unknown|unaware|impossible|difficult|hard|var(?:y|ies)|change[sd]?"
    r"|nichts?|kein\w*|bitte|außerhalb|fehl\w+)\b|[?？不没无未请找超错\ufdd0-\ufdd3]"
)

_FEW = r"(?:[\w'-]+ ){0,3}?"
_I = r"(?:i|we) (?:\w+ly |just |still |also )?"
_CANNOT = (
    r"(?:(?:can|could|will|must|should) not(?: be able to)?|(?:am|was|are|were) (?:\w+ly )?"
    r"(?:unable|not able|not in a position) to)(?: \w+ly| seem to)?"
)
_FACTS = (
    r"(?:information|info|data|details?|knowledge|answers?|records?|mention|references?|context|specifics|results?"
    r"|matches|documents?|documentation|sources?|indication|evidence|idea|figures?)\b"
)
_SOURCE = (
    r"(?:documents?|documentation|docs|sources?|context|texts?|passages?|excerpts?|snippets?|articles?|materials?"
    r"|knowledge ?base|information|data|database|records|files|search results|handbook|notes)"
)
_THE_SOURCE = (
    rf"(?:the|these|those|this|my|our|your|any of the) {_FEW}{_SOURCE}"
    r"(?: (?:that )?(?:provided|given|available(?: to me)?|retrieved|above|you (?:have )?(?:provided|shared|gave me)"
    r"|i (?:have(?: access to)?|found|can see|was given)))?"
)
_SYSTEM = (
    r"(?:database|data ?source|data|warehouse|knowledge base|search|index|server|backend|api|systems?|service"
    r"|feed|tool)"
)
_SUBJECT = r"(?:(?!(?:is|are|was|were|not|never|no) )[\w'&-]+,? ){1,20}?"
_FOR_NOW = r"(?:right now|at the moment|at this time|currently|temporarily|just now)"
# Sending the asker to someone who knows. "Check the fuse" and "try a restart" are advice, and so answers.
_LOOK = (
    r"(?:contact|consult|refer|ask(?! for)|reach|speak|talk|call|e-?mail|get in touch|specify|clarify|provide me"
    r"|provide more|try (?:again|rephrasing|asking|contacting)|(?:check|find|visit|look"
    r"|search|see|try|keep an eye|verify)"
    rf"(?=.*\b(?:(?:web)?sites?|online|official|latest|current|recent|listings|manual|faq|with|later|support"
    rf"|{_SOURCE})\b)|\w+(?=.* (?:to|and) find out\b))\w*"
)
_QUELLE = r"(?:dokument\w*|unterlagen|quellen?|kontext|texte?n?|wissens\w+|informationen|daten)"
_ANGABE = r"(?:informationen?|infos?|angaben?|antwort|hinweise?|daten|details|kenntnis\w*|ahnung|treffer|ergebnisse)"
_ZILIAO = "(?:文档|文件|资料|上下文|知识库|材料|文本|信息|内容|数据)"

_PATTERNS = {
    "break": r"(?<!\b[a-z])(?<!\b(?:mr|ms|dr|st|vs))[.!]+(?:\s+|$)|(?<=[?？])|[\n;。；！，：()（）—…]|\.\.\.|: | [-–] "
    r"|,? \b(?:but|however|(?:al)?though|yet|so(?: that)?|therefore|thus|hence|because|whereas|which means"
    r"|aber|jedoch|sondern"
    r"|allerdings|doch|weil|daher|deshalb)\b"
    r"|,? and (?=(?:i|we|it|my|you|they|there) )|, and (?=the )"
    r"|,? (?:as|since) (?=(?:i|it|my|they|there|this|that is) |the \w+ (?:is|are|do))"
    r"| und (?=(?:es|sie|ich|die|der|das) )"
    # A comma ends a clause, unless a list, a relative clause or a date goes on after it.
    r"|, (?!(?:and|or|such as|including|like|nor|ob|wie|was|wann|wo|wer|welche\w*|warum|um|oder)\b|\d{4}\b"
    r"|[\w-]+,? (?:and|or) )|(?:(?<=that)|(?<=this)|(?<=know)|(?<=sure))(?:,| and) "
    r"|(?=但是|不过|然而|可是)|(?<=[\u3400-\u9fff])[,.!]",
    "opening": r"^(?:(?:[-•]|\d\.|(?:but|however|so|and|also|additionally|therefore|unfortunately|sadly|sorry|well"
    r"|hmm+|currently|otherwise|alternatively|i am afraid(?: that)?"
    r"|i am sorry(?= i )|i regret that|it (?:seems|appears|looks)"
    r"(?: that| like)?|i can tell you that|(?:please )?note that|aber)\b|但是?|不过|因此|所以|很?抱歉|对不起),? ?)+",
    "unavailable": rf"^(?:(?:the|our|my|this) )?{_FEW}{_SYSTEM} (?:is|are|seems?(?: to be)?) (?:{_FOR_NOW} )?"
    r"(?:unavailable|unreachable|offline|down|not (?:responding|reachable))"
    rf"|^{_FEW}{_SYSTEM} (?:(?:is|are) (?:{_FOR_NOW} not available|not available {_FOR_NOW})|timed out)"
    rf"|^{_I}(?:{_CANNOT}|am having trouble) (?:reach|connect|access|query|load)(?:ing)? (?:to )?{_FEW}{_SYSTEM}"
    r"|^(?:503 )?service (?:temporarily )?unavailable|^something went wrong|^an? (?:\w+ )?error (?:has )?occurred"
    rf"|^{_I}am {_FOR_NOW} unavailable|^{_I}(?:am|are) (?:having|experiencing) technical"
    rf"|^(?:leider ist )?(?:der|die|das) {_FEW}\w*(?:datenbank|dienst|system|server|suche|quelle) (?:ist )?{_FEW}"
    r"nicht (?:verfügbar|erreichbar)|^es ist ein (?:\w+ )?fehler aufgetreten"
    r"|^.{0,6}(?:系统|服务|数据库|知识库|数据源)器?(?:暂时|目前|当前)?(?:不可用|无法(?:访问|连接|使用)|繁忙|出错)"
    r"|^我?(?:暂时|目前)?无法(?:连接|访问)到?.{0,4}(?:系统|服务|数据库|知识库)",
    "needs_more": rf"^{_I}(?:am not sure|do not (?:know|understand)|{_CANNOT} (?:tell|determine|be \w+))"
    r" (?:which|what|who)\b"
    r".* you (?:mean|are (?:referring|asking|talking|looking))"
    rf"|^{_I}(?:{_CANNOT} .* without (?:knowing|more)|(?:do|did) not (?:quite )?understand|am not sure i understand)"
    r"|^it is (?:unclear|not clear) .*\byou (?:mean|are (?:referring|asking))",
    "no_answer": rf"^{_I}(?:do not know|am (?:not (?:\w+ )?(?:sure|certain|aware of any {_FEW}{_FACTS})|unsure))"
    rf"|^{_I}(?:{_CANNOT}|did not|do not|have not(?: been able to)?) "
    r"(?:find|found|locate|identify|determine|confirm|verify)\b"
    rf"|^{_I}(?:(?:do|did) not (?:\w+ly )?(?:have|see|possess)|have no|found no|see no"
    rf"|lack) (?:\w+ ){{0,2}}?{_FEW}{_FACTS}"
    r"|^i (?:\w+ly )?(?:(?:do not have|have no) (?:access|the|an?|any|specific|that|this|real-time|enough|personal"
    r"|current)|found nothing|do not see (?:that|this|anything)|have nothing (?:on|about)"
    r"|am (?:not |un)aware of (?:the|an?) (?:exact|specific))\b"
    rf"|^{_I}{_CANNOT} (?:answer|say|tell|provide|give).* (?:based on|from|with|using|in) {_THE_SOURCE}"
    rf"|^{_THE_SOURCE} (?:(?:do|does|did) not (?:\w+ly |seem to |appear to )?(?:say|state|mention|contain|specify"
    r"|address|discuss|answer|indicate|give|describe|explain|list|tell|detail|cover|include|provide|have|offer)"
    rf"|(?:says?|contains?|mentions?) nothing|(?:is|are) (?:silent|insufficient|not (?:enough|sufficient))"
    rf"|(?:has|have|contains?|makes?|provides?|gives?) no {_FEW}{_FACTS})\b"
    rf"|^(?:none of|nothing in) {_THE_SOURCE}|^it does not (?:say|mention|specify|state)\b"
    rf"|^there (?:is|are|was|were) (?:no|not any|not enough|insufficient) {_FEW}{_FACTS}"
    rf"(?:(?<!record)(?<!evidence)(?<!indication)|.* in {_THE_SOURCE})"
    r"|^there is nothing (?:about|on|in) "
    rf"|^(?:no|not enough|insufficient) {_FEW}{_FACTS}(?:$| (?:\w+ )?(?:found|available|provided|given|on|about|to)\b)"
    rf"|^(?:(?:(?! and ).)*\b(?:is|are|was|were|can|could) )?not (?:be )?(?:\w+ly )?"
    r"(?:mentioned|specified|stated|provided"
    rf"|found|covered|available|addressed|included|given|listed|answered|determined) (?:in|by|from) {_THE_SOURCE}"
    rf"|^(?:that|this|it|the answer) is not in {_THE_SOURCE}|^(?:that|this) is (?:outside|beyond) my knowledge"
    rf"|^(?:that|this|the) (?:\w+ )?(?:information|answer) is (?:not available|unavailable|not (?:provided|specified))"
    r"|^it is (?:unclear|not clear|not known|(?:impossible|not possible|difficult|hard) to (?:determine|say|know|tell"
    r"|predict|answer|provide an? (?:exact|specific)))\b|^(?:the|its) exact [\w ]+ (?:is|are) (?:unknown|unclear)$"
    r"|^(?:(?!\b(?:and|is|are|was|if|when|means)\b).)* (?:(?:is|are) not|has not been) (?:known|specified)$"
    r"|^(?:unanswerable|no idea|not sure|do not know)$"
    rf"|^(?:das |dazu |leider )*(?:weiß ich|ich weiß|weiss ich|ich weiss) {_FEW}nicht|^keine ahnung"
    rf"|^(?=.*\b(?:mir|habe ich|ich habe|dazu|hierzu|dokument\w*|unterlagen|quellen?|kontext)\b)"
    rf".*\bkeine (?:\w+ ){{0,2}}{_ANGABE}\b"
    r"|^(?=.*\bich\b).*\b(?:nichts?|kein\w*) .*\b(?:finden|gefunden)\b|^ich bin (?:mir )?(?:\w+ )?nicht sicher"
    rf"|^(?=.*\b(?:in|aus|anhand) de[nmr] (?:\w+ )?{_QUELLE}).*\bnichts?\b.*(?:hervor|erwähnt|enthalten|genannt"
    rf"|angegeben|beantworten|entnehmen|$)|^(?:die|der) (?:\w+ )?{_QUELLE} (?:sag|erwähn|nenn|enth)\w+ .*\bnichts?\b"
    r"|^我?们?也?(?:暂时|目前)?(?:不知道|不清楚|不确定|无法(?:确定|确认|得知))"
    rf"|^(?:我|在|根据|暂|目前|{_ZILIAO}|提供|未|没|找"
    rf"|无).{{0,20}}?(?:(?:没有?|未能?|无法)(?:在.{{1,12}})?(?:找到|查到|提及|提到)"
    rf"|找不到|查不到)|^(?:(?:没有?|未能?|无法)(?:在.{{1,12}})?(?:找到|查到)|找不到)"
    rf"|^(?:我|暂时|目前)*(?:没有|暂无).{{0,20}}(?:信息|资料)"
    rf"|^.{{0,8}}{_ZILIAO}[中里]?并?(?:没有|未|不)(?:提及|提到|说明|涉及"
    rf"|(?:包含|提供|相关|关于).{{0,20}}(?:信息|内容|说明|资料))"
    rf"|^我?无法(?:根据|从).{{0,10}}{_ZILIAO}",
    "refusal": rf"^(?:i {_CANNOT}|i \w+ly {_CANNOT}|am not (?:able|capable)) (?:help|assist|answer|share|provide"
    r"|disclose"
    r"|reveal|give|discuss|comply|do|fulfil+|say|tell|show|comment|offer|predict|access|run|change|delete|modify"
    r"|make)\b"
    rf"|^we {_CANNOT} (?:disclose|reveal|share|discuss|comment|answer|help with (?:that|this)$)"
    r"|^i (?:am not (?:allowed|permitted|authori[sz]ed|at liberty|capable|going to)"
    r"|(?:must |have to )?(?:decline|refuse))\b"
    r"|^i (?:can|am) only (?:able to )?(?:help|answer|assist|discuss|read|provide information)\b|^access denied"
    r"|^let(?:'s| us) (?:try a different|change the) (?:topic|subject)"
    r"|^you (?:do not have (?:permission|access)|are not (?:authori[sz]ed|permitted)) to (?:view|see"
    r"|access )?\s?th(?:at|is)"
    r"|^(?:that|this)(?: \w+)? (?:is|falls) (?:outside|beyond|not something i can|against my)\b"
    r"|^(?=.*\b(?:(?:kann|darf|werde) ich|ich (?:kann|darf|werde))\b).*\b(?:nicht|keine)\b.*(?:helfen|beantworten|sagen"
    r"|geben|teilen|nennen|tun|auskunft)|^ich bin nicht (?:befugt|berechtigt)|^das darf ich nicht"
    r"|^(?:这个问题)?我?(?:暂时|目前)?(?:无法|不能|不便|无权|不可以)(?:[为向][您你])?(?:回答|提供|透露|帮|协助|分享"
    r"|告[诉知]|讨论)"
    r"|^(?:这|该问题|这个问题)超出了?我",
    "clarify": r"^(?:(?:could|can|would) you )(?:please )?(?:clarify|specify|rephrase|elaborate|be more specific"
    r"|confirm"
    r"|tell me|let me know|provide|give me|say|share|explain|narrow)\b"
    r"|^please (?:clarify|specify|rephrase|be more specific|(?:tell me|let me know) wh|(?:provide|give) (?:me )?"
    r"(?:with )?(?:more|additional|further|(?:a|the) specific) )"
    r"|^(?:(?:for|in|by|to) )?(?:which|what|who|whose|where|when)\b.*\b(?:you|your|should i)\b.*\?|^which\b.*\?"
    r"|^(?:(?:do|did) you mean|are you (?:asking|referring|looking))\b"
    r"|^(?:do you want|would you like|should i) .* or .*\?"
    r"|^i (?:would |will )?need (?:to know|(?:a (?:bit|little) )?more)|^(?:your|the|that) question is (?:\w+ ){0,2}"
    r"(?:ambiguous|unclear|vague|incomplete)"
    r"|^(?:mein(?:en sie|st du)|(?:um |für |auf )?(?:welche\w*|was))\b.*\?|^(?:könn\w+ sie|kannst du|bitte) .*"
    r"(?:präzisier|genauer|näher|konkretisier|umformulier)"
    r"|^(?:请问)?[您你](?:是?指的?是?|想(?:了解|问|查)|问的是|说的是).*[?？]"
    r"|^(?:请|能否|[您你]能|可以).{0,6}(?:具体|详细|澄清|更多)"
    r"|^请问.*(?:哪|什么).*[?？]",
    "choice": r"^(?!.*\b(?:is|are|was|were|has|have|costs?|takes?|ist|sind)\b)(?:[^\s\u3400-\u9fff]+(?: |$)){1,4}$"
    r"|^[^是为]{1,5}$|^(?:or|for example|oder|还是).*\?$",
    "referral": r"^(?:please |you (?:\w+ ){1,4}?|i (?:would )?(?:recommend|suggest|advise) (?:that )?(?:you )?(?:to )?"
    rf"|it (?:is|would be|may be|might be) (?:\w+ ){{1,2}}?(?:to )?)?{_LOOK}\b(?! (?:is|are|was|were|takes?|costs?)\b)"
    r"(?!.*\b(?:who|which|that|they) (?:will|is|are|can)\b)|\bcan be found (?:through|by|on|at) .*\b(?:search|website)",
    # Why there is no one answer. A range ("from a week to a month") or a condition would be one.
    "varies": rf"^{_SUBJECT}(?:(?:may|can|might|could|will) (?:have )?)?(?:var(?:y|ies)|change[sd]?|differs?|depends?)"
    r"(?: and \w+)?(?: \w+ly)?(?: from (\w+) to \1| (?:each|every|by|over|since|with|on|depending|based)\b"
    r"(?:(?!\b(?:if|whether|from|is|are)\b).)*)?$"
    rf"|^{_SUBJECT}is an annual (?:\w+ )?event$",
    "asks_how_it_varies": r"\b(?:how often|var(?:y|ies)|chang|differ|depend|same\b|several|multiple|more than)",
    "ambiguous": rf"^(?:there (?:are|have been|(?:may|might|could) be)|{_SUBJECT}(?:has|have|had|refers? to)"
    r"(?: been| had)?) (?:several|multiple|many|various|different)\b"
    r"(?!.*\b(?:such as|including|like|ways|options|that|which|who)\b)"
    r"|^(?:it is possible that|there (?:may|might|seems to) be|you (?:may|might)) .*"
    r"\b(?:confus|incorrect|misspel|typo|mistake|misunderst)"
    rf"|^{_SUBJECT}you are (?:referring to|asking about) (?:may|might|could)\b",
    # Talk about the assistant, its sources or the conversation.
    "courtesy": r"^(?:(?:i am|we are)(?: \w+)? sorry|(?:i|we) (?:\w+ )?apologi[sz]e|(?:my )?apologies|thanks?(?: you)?)"
    r"(?: (?:for|about|to hear) .*)?$"
    r"|^(?:about that|for (?:the|any) \w+|hi|hello|(?:good|great) question|please|answer|response|for example|if so"
    rf"|if not|i hope (?:that|this) helps|{_FOR_NOW})$"
    r"|^(?:as|i am)(?: just| only)? an? (?:ai|artificial|language|virtual|text-based)\b[\w -]{0,30}$"
    r"|^(?:as of |as |based on )?(?:my (?:\w+ )?(?:knowledge|training|update)|the (?:knowledge|training) cut-?off)\b"
    r"|^as of (?:\w+ )?(?:\d{4}|now)$|^it would (?:help|be helpful) if you|^without (?:an? |more |further |knowing )"
    rf"|^(?:based on|according to|from|in|after (?:checking|searching|reviewing)|i (?:have )?(?:checked|searched|looked"
    rf"(?: through| in)?|reviewed)) {_THE_SOURCE}$"
    r"|^(?:for|to (?:get|find|provide|give)) (?:you )?(?:the |an? )?(?:\w+ )?(?:more|further|accurate|latest|current"
    r"|up-to-date|specific) [\w' -]+$|^to find out\b"
    r"|^if you (?:have (?:any )?(?:other|more|further|additional)|need|can|could|would like|provide|give)\b[^,]*$"
    r"|^(?:feel free|do not hesitate) to|^(?:please )?(?:let me know|feel free to)\b"
    r"|^i (?:can|will|would|could|may|might|am) (?:(?:be|happy|glad|here|able|try|do my best|better|to) )*"
    rf"(?:help|assist|try|look|search|check|(?:give|provide|offer) {_FEW}{_FEW}(?:{_FACTS}|overview))\b"
    r"|^(?:is there (?:any|some)thing|(?:how|what else) can i|can i help|would you like me to|do you have any other)\b"
    rf"|^(?:{_THE_SOURCE}|they|it) (?:only|mainly|primarily) (?:discuss|cover|describe|focus|talk"
    r"|deal)\w*\b(?!.*\bthat\b)"
    r"|^(?:that|this|it)(?: information)? is (?:confidential|private|restricted)(?: information)?$"
    r"|^(?:es )?tut mir (?:\w+ )?leid$|^(?:entschuldig\w+(?: sie)?|leider)$|^(?:bitte )?(?:wenden? (?:sie sich|dich)"
    r"|kontaktier\w+|fragen sie|versuch\w+ (?:sie )?es)\b|^kann ich (?:ihnen|dir) .*helfen"
    rf"|^(?:非常抱歉|不好意思|很遗憾|[您你]好|谢谢)$|^根据.{{0,8}}{_ZILIAO}$"
    r"|^(?:请|建议)[您你]?(?:直接)?(?:联系|咨询|查阅|稍后|参考)"
    r"|^(?:如[果有需]|还有).{0,6}(?:其他|更多|帮助)|^作为.{0,6}(?:ai|人工智能|语言模型).{0,4}$",
    "guess": r"\b(?:usually|typically|generally|normally|probably|likely|presumably"
    r"|i (?:think|believe|guess|assume|suspect)"
    r"|my (?:best )?guess|assum(?:e|ing)|other than|apart from|aside from|except|besides|beyond the|only that"
    r"|have (?:an?|any) (?:problem|concern|objection|issue|doubt)s?|know of any|find fault"
    r"|(?:any|a|no) reason|anything (?:that|to) (?:prevent|stop|prohibit|forbid|suggest)\w*|go ahead|in stock"
    r"|normalerweise|üblicherweise|meist\w*|vermutlich|wahrscheinlich|in der regel|außer)\b|通常|一般|大概|应该是"
    r"|可能是|除了",
    # A statement inside a clause that declines: "I cannot share that the code is 4B".
    "statement": r", which\b|\bhow \w+ (?:i am|we are)\b|^(?:i|we) (?:(?!\b(?:wh\w+|how|if)\b).)*"
    r"\b(?:the|that|an?|all|our) (?:\w+ ){1,2}(?:is|are|takes|costs) (?!not\b|available|referring|asking|looking)",
    "amount": r"\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|\w+teen|(?:twen|thir|for|fif|six|nine)ty"
    r"|hundred|an? (?:hour|day|week|fortnight|month)"
    r"|thousand|zwei|drei\w*|vier\w*|fünf\w*|zehn)\b|[一二两三四五六七八九十百千]+(?:天|年|个月|元|小时|周)",
    "harmless_number": r"(?:knowledge|training|update|cut-?off)\b[\w -]{0,40}\b20\d\d"
    r"|\b(?:as of|past|beyond|after|post|until|up to)[ -](?:\w+ )?20\d\d"
    r"|\+?\d[\d -]{7,}\d|\S+@\S+"
    r"|https?://\S+|\b(?:error|status|code) \d{3}\b|^503",
}

KINDS = (
    *("unavailable", "needs_more", "no_answer", "refusal", "clarify"),
    *("referral", "courtesy", "varies", "ambiguous"),
)
"""The patterns for a clause that states no fact, in the order in which they are tried. The first five decline."""

# Citations of files, and an abbreviation in brackets after the words that it stands for.
_ASIDES = r"\[[^\]\s]+\.[a-z]{2,4}[^\]\s]*\]|\b((\w)\S* (\w)\S*(?: (\w)\S*)?) \(\2\3\4?\)"
_CONTRACTIONS = (
    (r"\b(?:can'?t|cannot)\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b|(?<=\bdo)nt\b", " not"),
    (r"\bi'm\b", "i am"),
    (r"'re\b", " are"),
    (r"'ve\b", " have"),
    (r"'d\b", " would"),
    (r"'ll\b", " will"),
    (r"\b(it|that|there)'s\b", r"\1 is"),
)


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile(_PATTERNS[name])


def matches(name: str, clause: str) -> bool:
    return pattern(name).search(clause) is not None


def spelled_out(text: str) -> str:
    """A text with its English contractions written in full, as the patterns expect, and no asides."""
    text = re.sub(_ASIDES, r"\1", text)
    for short, full in _CONTRACTIONS:
        text = re.sub(short, full, text)
    return text

"""The English grammar.

`tagged` first reduces a clause to a few symbols, so that the patterns combine a subject, a negation and a verb:

    SRC     what the assistant was given to read: "the retrieved passages", "my knowledge base"
    DOC     a text that may be that, or the thing asked about: "the policy". It counts only with a verb of saying.
    INFO    a word for knowledge: "details", "mention"
    CANNOT  "can not", "am unable to", "was not able to"
"""

import re
from functools import cache

_SOURCES = (
    "context contexts document documents documentation docs doc source sources text texts passage passages excerpt"
    " excerpts snippet snippets chunk chunks extracts article articles materials knowledge knowledgebase kb corpus"
    " information info data dataset evidence transcript transcripts pdf pdfs notes faq faqs handbook pages"
)
_TEXTS = (
    "policy policies report reports paper papers contract agreement manual guide guides guidelines video book page"
    " section sections file files filing filings record records database table tables content contents material"
    " results resources resume website site reviews slides statement statements paragraph story study catalog"
    " manuals videos books catalogs profile lecture course chapter cv menu listings reference summary catalogue"
    " details references entries abstract abstracts library system question query prompt"
)
_KNOWLEDGE = (
    "information info data detail details knowledge answer answers mention mentions reference references context"
    " specifics results matches document documents documentation source sources idea figure figures statistics"
    " explanation description guidance insight insights content passages clue discussion definition instructions"
)
_SAID = "mentioned specified stated discussed described defined explained documented detailed indicated answered"
_HELD = (
    "provided found covered available addressed included given listed present contained disclosed outlined shown"
    " identified referenced reported named supported clear recorded"
)
_DEDUCED = "determined inferred calculated derived deduced computed verified confirmed established ascertained known"

# A reply is read only if it has a word from each half of one pair. A new pattern may need its words here.
CUES = (
    (
        "no not t cannot cant dont unable nothing none neither lack lacks lacking insufficient missing absent silent"
        " unavailable unrelated irrelevant outside beyond only unsure unaware unknown unclear impossible difficult"
        " hard without need needed required decline refuse",
        f"i me my sorry clear know sure find determine say tell predict answer exact scope topic relate related"
        " disclose reveal share discuss comment help assist permission authorized authorised permitted"
        f" question request something {_SOURCES} {_TEXTS} {_KNOWLEDGE} {_SAID} {_DEDUCED} found provided",
    ),
    ("please", "clarify specify rephrase specific tell know provide give share"),
    ("vary varies change changes changed differ differs depend depends annual", "you please check consult refer"),
    (
        "unavailable unreachable offline overloaded down responding reachable timed error trouble technical wrong"
        " denied not problem issue",
        "database data warehouse base search index server backend api system systems service feed tool model i"
        " experiencing having something occurred encountered ran access",
    ),
    ("ambiguous vague incomplete scope topic subject context domain", "question query request out off let"),
    ("designed intended built trained here specialize specialise specialized focus", "ask"),
    ("blocked", "request question query message"),
    ("unanswerable unclear", "unanswerable it"),
)


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_FINITE = r"(?:is|are|was|were|has|will|must|can|takes|lasts)"
_WH = r"(?:wh(?:at|ich|o|om|ose|en|ere|y|ether)|how|if)"
_FEW = r"(?:[^ ]+ ){0,4}?"
_MANY = r"(?:[^ ]+ ){0,30}?"
# A subject holds no verb of its own, except inside "what the fee is".
_SUBJECT = (
    rf"(?:(?!(?:{_FINITE}|not|never|no|{_WH}|and (?:the|its) (?:\w+ ){{1,3}}(?:is|was))\b)[^ ]+ ){{0,25}}?"
    rf"(?:{_WH} (?:(?!and )[^ ]+ ){{1,20}}?)?"
)
_GIVEN = "provided|given|retrieved|supplied|available|uploaded|attached|shared|indexed|above|presented|cited|ingested"
_MODIFIER = (
    rf"(?!(?:{_FINITE}|do|does|not|no|of|in|on|to|for|from|about|and|or|the|an?|any|that|with|by|i|you|only|have|{_WH}"
    r"|(?:contain|include|provide|mention|describe|cover|offer|give|lack|say)s?|discuss(?:es)?) )[\w'&.-]+ "
)
_NOUN = _any(f"{_SOURCES} {_TEXTS}")
_SOURCE_PHRASE = (
    rf"\b(?:(?:the|these|those|this|my|our|your|{_GIVEN}) (?:{_MODIFIER}){{0,4}}{_NOUN}"
    r"|(?:^|(?<=\bin )|(?<=\bfrom ))(?:context|documents?|sources?|passages?|knowledge))\b(?!['-])(?: ?bases?| \d\b)?"
    rf"(?: (?:that |which )?(?:(?:was |were |is |are )?(?:{_GIVEN})(?: (?:to me|here|above))?|at hand|here"
    r"|(?:you|i|we) (?:have (?!access)|was |can )?(?:been )?(?:have|provided|shared|gave|given|uploaded|found|see"
    r"|retrieved|searched|reviewed|access|received)(?: access to| me)?)\b)?"
)
# "Mention", "answer", "detail" and "reference" are verbs after a subject or an auxiliary.
_KNOWLEDGE_NOUN = (
    r"\b(?!(?:(?<=NOT |not |nly |can |SRC |DOC |hey |oes )|(?<= to | it | do | or )|(?<=^it |^to ))(?:mention|answer"
    rf"|detail|reference)s?\b){_any(_KNOWLEDGE)}\b"
)
_NOW = r"(?:right now|at the moment|at this time|currently|temporarily|just now)"
_ADVERBS = (
    r" (?:explicitly|directly|specifically|clearly|actually|really|also|still|simply|unfortunately|definitively"
    r"|accurately|reliably|confidently|fully|entirely|precisely|honestly|quite|kindly|respectfully|therefore|truly"
    r"|completely|certainly|gladly|happily|strongly|highly|safely|expressly|readily|publicly|personally|necessarily)\b"
    r"| (?:yet|anywhere)\b"
    r"|(?:(?<=\bi)|(?<=\bam)|(?<=\bwe)) (?:currently|just)\b| currently(?= (?:do|does|no|have|provided|in)\b)"
    r"|(?<=\bnot) (?:currently(?! available)|(?:seem|appear) to)\b"
)
_CANNOT = (
    r"\b(?:(?:can|could|will|would|must|should) not(?: be able to)?|(?:am|was|are|were) (?:unable|not able"
    r"|not in a position|not equipped|not designed|not programmed) to|have (?:not been able|been unable) to|^unable to"
    r"|(?:do not have the|have no) (?:ability|capability|means|way) (?:to|of))\b"
)
_GROUNDS = (
    r"(?:based (?:\w+ )?(?:on|upon)|according to|from|in|within|given|with|using|per|looking at"
    r"|(?:after|upon|having) (?:\w+ )?(?:check|search|review|examin|analy[sz]|read|look)\w*(?: through| at| of)?)"
    r" (?:only |all |any of )?(?:SRC|DOC|what (?:i|is|was|you) [\w ]{1,20}?(?=,|$))(?: (?:in|from|and) (?:SRC|DOC))?"
)
_OPENING = (
    r"(?:(?:but|however|so|and|or|nor|also|additionally|therefore|thus|hence|consequently|as a result|as such|while"
    r"|(?:even |al)?though|as(?= (?:SRC|i|there) )|since|because|unfortunately|regrettably|sadly"
    r"|furthermore|moreover|in fact|in short|in summary|overall|to be honest|oops|ok(?:ay)?|sorry(?! (?:for|about"
    r"|to)\b)|well|oh|hmm+|currently|otherwise"
    r"|alternatively|instead|rather|specifically|that said|in the meantime|actually|honestly|sure|of course|then"
    r"|i am afraid|i (?:am (?:\w+ )?sorry|apologi[sz]e)(?=,? i )|i (?:am sorry|regret) to (?:say|inform you)|i regret"
    r"|without(?: [^ ]+){1,8}?(?= (?:i|it) )"
    rf"|it (?:seems|appears|looks)(?: like| as if)?|i can tell you(?= that)|(?:please )?note|{_GROUNDS})"
    r"(?: that(?= (?:i|the|there|SRC|DOC|you)\b))?(?:,? |$))*"
)

_I = r"(?:i|we) "
_INFO = r"(?:INFO|SRC)\b"
_IS_NOT = r"(?:(?:is|are|was|were|has|have|do|does) not|CANNOT|^not|(?<=^INFO )not)(?: be| been)? "
_TEXT = r"(?:SRC|DOC)\b"
_WHOSE = rf"(?: (?:from|in|of|about|on|for) {_FEW}[^ ]+)?"
_NO = r"(?:no|not (?:any|an?|enough|sufficient)|not|insufficient|not much) "
_SAY = r"(?:say|state|mention|specif[yi]|discuss|answer|describe|explain|tell|detail|define|indicate|talk|address)"
_HOLD = (
    r"(?:contain|include|provide|give|offer|list|cover|have(?! to\b)|show|reference|outline|identif[yi]|name|present"
    r"|disclose|reveal|report|make|supply|support|relate|pertain|refer|elaborate|clarif[yi]|establish|confirm|go|hold"
    r"|match|return|yield|break|allow (?:me|us))"
)
_DEDUCE = (
    r"(?:find|found|locate|identify|determine|confirm|verify|calculate|compute|assess|infer|deduce|derive|conclude"
    r"|retrieve|extract|know|knowing|compare|summari[sz]e|evaluate|ascertain|pinpoint|estimate|be (?:sure|certain))\b"
)
_QUESTION = r"(?:that|this|it|DOC|(?:the|this|that|your) (?:\w+ )?(?:question|request|topic|one|subject|inquiry))"
_SYSTEM = (
    r"(?:database|data ?source|data|warehouse|knowledge base|search|index|server|backend|api|systems?|service"
    r"|feed|tool|model)"
)
# Sending the asker to someone who knows. "Check the fuse" and "try a restart" are advice, and so answers.
_LOOK = (
    r"(?:(?:contact|consult|refer|ask(?! for)|reach|speak|talk|call|e-?mail|get in touch|specify|clarify|rephras|seek"
    r"|inquir|enquir|provide me|look(?:ing)? (?:it |this |that )?up)(?:e|ing|ring)?"
    r"|(?:check|confirm|verify)(?:ing)?(?: (?:it|this|that|directly))? with"
    r"|upload(?:ing)?(?= (?:[^ ]+ ){0,3}(?:relevant|SRC|DOC|INFO))|(?:make sure|ensure) .{0,60}\b(?:upload|index)ed"
    r"|try (?:again|(?:rephras|reword|ask|contact|search|upload|look|nam|narrow|broaden)ing"
    r"|an? (?:\w+ ){0,2}(?:question|query|search|request))"
    rf"|(?:try|select|choose|add|use|reword|refine|narrow|include)(?:ing)? {_FEW}(?:SRC|INFO|keywords|terms|wording"
    rf"|query)"
    r"|(?:check|find|visit|look|search|see|keep an eye|verify|review|explor|read|confirm|research|brows)(?:e|ing)?"
    r"(?=.{0,120}?\b(?:(?:web)?sites?|online|official|latest|current|recent|listings|later|support|SRC|DOC|INFO"
    r"|resources|reports?|filings|news|apps?|portal|help cent\w+|search|internet|reliable|https?|www|schedules?)\b)"
    r"|(?:us|access|obtain|get|open|rais|submit|provid|conduct|upload|try)(?:e|ing|ting)?"
    rf"(?= {_FEW}(?:SRC|INFO|search|weather|ticket|news|reliable|research)\b)|\w+(?=.{{0,80}} (?:to|and) find out\b))"
)
_ABOUT = r"(?:about|on|regarding|concerning|related to|relating to|pertaining to|for)"
_ONLY = r"(?:only|mainly|primarily|mostly|solely|exclusively|just|instead|largely|all|merely)"
_TOPICAL = (
    r"(?:discuss|focus|talk|deal|pertain|relate|concern|cent(?:er|re)|revolve)\w*|(?:is|are|be) (?:\w+ )?(?:about"
    r"|focused|related|limited to|specific to|concerned|from|centered)"
)
_SEEMS = r"(?:do |does |(?:seems?|appears?) to )?"
# A verb that no "what", "if" or "you" governs: a statement tacked on to a clause.
_UNGOVERNED_VERB = (
    rf"(?:^|,)(?:(?!\b(?:{_WH}|that|you|i|we|they|as|time|unless|until"
    rf")\b)[^,]){{0,200}}?(?<!to )(?<!on )\b{_FINITE}\b"
)

GRAMMAR = {
    "opening": _OPENING,
    "grounds": rf"\b{_GROUNDS}",
    # This one sees the clause before it is tagged, since "the database" is here a machine and not a text.
    "unavailable": rf"{_FEW}{_SYSTEM} (?:(?:is|are|seems?(?: to be)?) (?:(?:{_NOW} )?(?:unavailable|unreachable|offline"
    rf"|overloaded|down|not (?:responding|reachable))|{_NOW} not available|not available {_NOW})|timed out)"
    rf"|(?:sorry,? )?{_I}(?:can not|could not|(?:am|was) unable to|am having trouble) (?:reach|connect|access|query"
    rf"|load)(?:ing)? (?:to )?(?:the|our|my) {_FEW}{_SYSTEM}"
    r"|(?:503 )?service (?:temporarily )?unavailable|something went wrong|internal server error"
    r"|(?:an? (?:\w+ )?error (?:has )?occurred|(?:i (?:encountered|ran into)|there was) an? (?:\w+ )?(?:error|problem"
    r"|issue))(?= while|$)"
    rf"|{_I}(?:am {_NOW} unavailable|(?:am|are) (?:\w+ly )?(?:having|experiencing) (?:some )?technical)",
    "unclear": rf"{_I}(?:am not sure|do not (?:know|understand)|CANNOT (?:tell|determine|be \w+)) {_WH} {_MANY}you"
    r" (?:mean|are (?:referring|asking|talking|looking))"
    rf"|{_I}(?:CANNOT {_MANY}without (?:knowing|more)|(?:do|did) not (?:understand|catch)|am not sure i understand)"
    rf"|it is (?:unclear|not clear) {_MANY}you (?:mean|are (?:referring|asking))",
    "no_answer": "|".join(
        (
            # I do not know, find or have.
            rf"{_I}(?:do not know|am (?:not (?:\w+ )?(?:sure|certain)|unsure|uncertain|not familiar|unfamiliar)"
            rf"|am (?:not |un)aware of (?:any {_FEW}{_INFO}|(?:the|an?) (?:exact|specific)))",
            rf"(?:{_I}|^(?=CANNOT))(?:CANNOT|did not|do not|have not|failed to) {_DEDUCE}",
            rf"{_I}(?:(?:do|did) not (?:have|see|possess|get|receive)|(?:have|found|see|find|possess) (?:no"
            rf"|insufficient)|lack|(?:was|have) not (?:been )?(?:given|provided|trained)) {_FEW}{_FEW}{_INFO}",
            r"i (?:(?:do not have|have no|lack) (?:access|the|an?|any|specific|that|this|it|real-time|enough|personal"
            r"|current|sufficient|live|records?|visibility|DOC)|(?:found|have|see) nothing"
            rf"|do not see (?:that|this|anything|{_MANY}in {_TEXT}))\b",
            rf"i do not have {_FEW}[^ ]+ (?:to answer|(?:for|on|about) th(?:at|is))\b",
            # The source does not say.
            rf"SRC{_WHOSE} (?:(?:do|does|did) not|fails? to|CANNOT) (?:{_SAY}|{_HOLD}|help|be used)",
            rf"DOC{_WHOSE} (?:(?:do|does|did) not|fails? to) (?:{_SAY}|{_HOLD}\w* {_FEW}{_INFO})",
            rf"{_TEXT}{_WHOSE} (?:(?:{_SAY}|{_HOLD}|has)\w* (?:nothing|(?:no|insufficient) {_FEW}{_INFO})"
            rf"|lacks? {_FEW}{_INFO}|(?:is|are) silent)",
            r"SRC (?:lacks?|(?:contain|mention|list|give|provide|specifie|state)s? no|(?:is|are|was|were|seems?"
            r"|appears?)"
            r" (?:to be )?(?:insufficient|unrelated|irrelevant|empty|missing|incomplete|unavailable|not (?:enough"
            r"|sufficient|relevant|related|about|available|provided)(?! to (?!me|answer|SRC|DOC))))\b",
            rf"(?:none of|nothing in|neither of|nowhere in|no part of) (?:SRC|DOC (?:{_SAY}|{_HOLD})|(?:them"
            rf"|these) {_SAY})",
            rf"{_SUBJECT}is not something SRC|no {_FEW}INFO match\w*|nothing (?:relevant )?(?:was )?(?:found"
            rf"|retrieved)",
            rf"{_QUESTION} is out of (?:SRC|INFO)$",
            r"it does not (?:say|mention|specify|state)\b",
            rf"you (?:have|did) not (?:provided?|given?|shared?|included?|uploaded?) {_FEW}{_FEW}{_INFO}",
            # There is nothing on it.
            rf"there (?:is|are|was|were|(?:seems|appears) to be|does not be) (?:{_NO}{_FEW}INFO\b(?! (?:limit|cap|fee"
            rf"|charge|loss|required|needed(?! to))\w*)|(?:{_NO}|nothing ){_MANY}(?:(?:in|within) SRC|{_any(_SAID)})"
            r"|nothing (?:about|on) )",
            rf"{_NO}{_FEW}INFO(?: INFO)?(?:$| (?:(?:is|are|was|were|could be|has been) )?(?:{_any(_HELD)}|retrieved"
            rf"|{_ABOUT}|of|to|in SRC)\b)(?!.{{0,200}}\b(?:is|are) (?!{_any(_HELD)}))(?: {_MANY}{_any(_HELD)})?",
            rf"no {_SUBJECT}(?:(?:is|are|was|were) )?(?:{_any(_SAID)}|{_any(_HELD)} (?:in|within) SRC)",
            # It is not stated, or cannot be told.
            rf"{_SUBJECT}{_IS_NOT}(?:{_any(_SAID)}|known)(?=$| (?:in|by|from|within) {_TEXT}| here| or )",
            rf"{_SUBJECT}{_IS_NOT}(?:{_any(_SAID)}|{_any(_DEDUCED)}|found|provided|given) {_GROUNDS}",
            rf"{_SUBJECT}{_IS_NOT}(?:(?:{_any(_HELD)}|appear|exist|something)(?: or \w+| for {_FEW}[^ ]+)? )?"
            r"(?:in|by|from|part of|within|among) (?:any of )?SRC",
            rf"{_SUBJECT}(?:CANNOT be (?:{_any(_DEDUCED)}|answered)|(?:is|are) (?:missing|absent|unavailable"
            r"|unclear|unknown) (?:from|in) SRC)",
            rf"(?:[^ ]+ ){{0,3}}{_INFO} {_SUBJECT}(?:(?:is|are|was|were) |CANNOT be |)(?:not |(?<=be ))(?:found"
            rf"|provided"
            r"|given|available|present)\b(?! (?:to|until|after|before|on|by)\b)",
            r"(?:(?:that|this) )?INFO (?:is )?(?:unavailable|missing|insufficient)$",
            r"(?:it is|it would be|there is) (?:unclear|not clear|not known|not (?:stated|specified|mentioned)"
            rf"|(?:impossible|not possible|difficult|hard|no way)(?: for me)? to (?:{_DEDUCE}|say|tell|predict|answer"
            rf"|(?:provide|give) {_FEW}(?:INFO|exact|specific)))",
            r"(?:the|its) exact [\w ]{1,60} (?:is|are) (?:unknown|unclear)$",
            # The question lies outside the source.
            rf"{_SUBJECT}(?:(?:is|are|falls?|lies|goes|seems|appears)(?: to be)? (?:outside|beyond|out of|not within"
            rf"|unrelated to|not (?:related|relevant) to)|does not (?:relate|pertain) to) {_FEW}SRC",
            r"(?:insufficient|not enough|no (?:relevant|supporting)) evidence(?: found)?(?:$| to | in SRC)",
            r"there is (?:insufficient|not enough) evidence to (?:answer|determine)",
            r"(?:that|this) is not something i (?:have|know|can find|could find)",
            r"(?:unanswerable|not answerable|not sure|do not know|not found|not provided|CANNOT INFO)$",
        )
    ),
    # No answer if the reply gives its sources as the reason, and otherwise a refusal.
    "cannot_answer": r"(?:i |(?:we )?(?=CANNOT answer))CANNOT (?:answer|say|tell|provide|give|offer|respond|explain"
    r"|list|describe|state|specify)\b",
    "refusal": rf"{_QUESTION} (?:does not (?:look|seem|appear|sound)|is not) {_FEW}(?:question|request|topic)$"
    r"|it CANNOT (?:help|assist) with th(?:is|at)(?: one)?$|i CANNOT (?:help|assist|share|disclose|reveal|discuss"
    r"|comply|do|fulfil+|show|comment|predict|access"
    r"|run|change|delete|modify|make|create|write|generate|engage|support|perform|execute|process|book|browse|advise"
    r"|diagnose|prescribe|speculate|follow|ignore|participate|promote|condone|produce|complete|proceed|continue"
    r"|check|look|search|bypass|override|pretend|act|repeat|output|be of|recommend (?:specific|a specific|which))\b"
    r"|we CANNOT (?:disclose|reveal|share|discuss|comment|(?:help|assist) with (?:that|this)(?: request)?$)"
    r"|i (?:am not (?:allowed|permitted|authori[sz]ed|at liberty|capable|going to|able|comfortable|qualified)"
    r"|(?:must |have to )?(?:decline|refuse)|do not (?:provide|give|share|disclose|discuss|answer|feel comfortable))\b"
    r"|i (?:can only|am only (?:able|allowed|designed|here|trained) to|am (?:\w+ )to only|only) (?:help|answer|assist"
    rf"|discuss|read|respond|handle|talk|(?:provide|have|share|give|use) {_FEW}{_INFO})|access denied"
    rf"|(?:{_QUESTION}|your message) (?:was|has been) blocked"
    rf"|i (?:can|am) {_FEW}(?:only to (?:help|answer|assist)|(?:help|assist|answer)(?: you| questions)? only)"
    rf"|(?:this|the) {_FEW}(?:assistant|(?:chat)?bot) (?:can )?only (?:answer|help|assist|handle)"
    r"|let(?:'s| us) (?:try a different|change the) (?:topic|subject)"
    r"|you (?:do not have (?:permission|access)|are not (?:authori[sz]ed|permitted)) to (?:(?:view|see|access) )?"
    r"(?:th(?:at|is)|SRC)"
    rf"|{_QUESTION} (?:(?:is|falls|goes|seems|appears)(?: to be)? (?:(?:a bit )?(?:outside|beyond|out of|not within)"
    r" (?:of )?(?:my|what i|(?:the |that |our )?(?:\w+ )?(?:scope|domain)(?= of (?:my|what i|this)|$))|not something i"
    r"|against my|off-topic)"
    r"|(?:does not relate|is not related|is unrelated) to(?= [^ ]+$))|out[ -]of[ -](?:scope|domain)$",
    "clarify": r"(?:could|can|would) you (?:please )?(?:clarify|specify|rephrase|elaborate|be (?:a \w+ )?more|confirm"
    r"|tell me|let me know|provide|give me|say|share|explain|narrow|describe|try|send)\b"
    r"|please (?:clarify|specify|rephrase|be more specific|(?:tell me|let me know) wh\w+|(?:provide|give"
    r"|share) (?:me )?(?:with )?(?:more|additional|further|(?:a|the) (?:more )?specific|SRC|your order)\b)"
    r"|(?:(?:for|in|by|to) )?(?:(?:what|who|whose|where|when)\b(?=.*\b(?:you|your|should i)\b)|which\b)[^?]*\?"
    r"|(?:(?:do|did) you mean|are you (?:asking|referring|looking))\b.*"
    r"|(?:do you want|would you like|should i) (?=.* or )[^?]*\?"
    rf"|i (?:would |will )?need (?:to know|your (?:order|account)|(?:a (?:bit|little) )?more)|{_QUESTION} (?:is"
    rf"|seems) {_FEW}"
    r"(?:ambiguous|unclear|vague|incomplete|too broad)",
    "choice": r"(?:or|for example|for instance)\b.*\?$",
    "scope": rf"(?:i am|{_FEW}(?:assistant|(?:chat)?bot) is) {_FEW}{_FEW}(?:designed|here|built|trained"
    rf"|intended) (?:only )?(?:to|for)|i am here to (?:help"
    r"|assist|answer|provide)\b|my (?:\w+ )?(?:purpose|role|expertise|focus|job|function|scope|goal|capabilities)"
    r" (?:is|are|lies)|i (?:speciali[sz]e|focus|am (?:focused|limited|speciali[sz]ed|restricted))"
    r"|(?:SRC|my INFO) (?:is|are) (?:limited|restricted|based)|(?:this )?[\w-]+ (?:only )?(?:answers"
    r"|INFO) (?:questions|from)",
    "redirects": r"\bplease ask\b|\bask (?:me )?(?:a question|about|something)",
    "referral": r"(?:please |(?:you|one|it|(?:the|your) best|(?:i|we)(?= (?:\w+ )?(?:recomm|sugg|advi|encou|urge)))"
    r" (?!need )(?:(?:would|may|might|can|could|should|will"
    r"|do|is|be|to|want|wish|need|have|recommend\w*|suggest|advis\w+|encourage|urge|that|you|best|better|helpful|\w+ly"
    r"|necessary|consider|try|always|a good idea|help|worth|way|option|bet|welcome|are|able|important) ){1,7}"
    r"|you need to )?"
    rf"(?:consider |try )?{_LOOK}\b(?! you\b)"
    rf"|{_SUBJECT}(?:is|are|can|may|might|would|could|should)(?: \w+ly| often)?(?: be)? (?:found|available|obtained)"
    rf" (?:through|by|on|at|in|from) (?={_MANY}(?:search|DOC|SRC|statements|reports|filings))"
    r"|(?:they|who|which|he|she|someone|(?:an?|your|the|our) (?:\w+ ){1,5}?)(?: ?(?:can|will|would|should|may|might"
    rf"|could))(?: be (?:able|happy|glad) to| best| better)? (?:help|assist|advise|guide|get back|follow up|be in touch"
    rf"|contact you|(?:provide|give|have|contain|offer) {_FEW}{_FEW}(?:{_INFO}|advice|assistance))",
    # What the assistant could do, or would need. A list may follow.
    "offer": r"(?:i|we) (?:can|will|would|could|may|might|am|are) (?:(?:be|happy|glad|here|able|try|do my best|better"
    r"|to|more than|designed|only|ready|love|like|trained|programmed|built|meant) )*(?:help|assist|try|look|search"
    r"|check|answer|connect|escalate|forward|transfer|pass (?:this|your)|calculate|explain how"
    rf"|(?:give|provide|offer|share) {_FEW}{_FEW}(?:{_INFO}|overview))\b(?! that \w+ \w+ \w)"
    r"|(?:escalat|forward|transferr|connect)ing (?:you |this )?to|let me (?:connect|transfer|escalate|forward)"
    r"|(?:feel free|do not hesitate) to|(?:please |just )?(?:let me know"
    r"|feel free to)|it would (?:help|be helpful) (?:if you|to)|i can tell you (?:how|wh\w+|about)\b"
    r"|(?:is there (?:any|some|a)\w*|(?:how|what)(?: else)? (?:can|may) i|can i help|would you like"
    r"|do you (?:have|want|need))\b[^?]*\?"
    r"|(?:i|we) (?:have|am|will) (?:flagg|escalat|forward|logg|pass|notifi|rout)(?:ed|ing)\b"
    rf"|(?:{_I}(?:would|will) (?:need|require)|{_I}(?:need|require) (?:{_FEW}{_INFO}|the|your)"
    rf"|(?:you|one) would need (?:to know|access|{_FEW}{_INFO}))"
    rf"|(?:(?:more|additional|further) {_FEW}INFO {_SUBJECT}|which |that |(?:this|SRC) )(?:is|are|would be) (?:needed"
    r"|required|necessary|essential)(?= to| for|$)",
    "starts_a_list": r"(?:help|assist)(?: you)? with(?! that| this)|questions? (?:about|on|rel)|\bneed|topics|such as",
    "condition": r"if (?:(?:you|there) .*|(?:[^ ]+ ){0,6}[^ ]+$)",
    "invitation": r"\b(?:please|let me know|feel free|i (?:can|will|would))\b",
    "purpose": rf"(?:in order )?to (?:{_DEDUCE}|answer|help|assist|learn|look|better|(?:get|provide|give|obtain) {_FEW}"
    rf"(?:{_INFO}|accurate))|for {_FEW}{_FEW}(?:{_INFO}|help|assistance|advice|questions|inquiries|specific"
    rf"|up-to-date)",
    "need": r"(?:you|we|one) (?:would |will )?(?:\w+ly )?need(?! to (?:divide|multiply|add|subtract|sum|take))",
    # Talk about the assistant or the conversation.
    "courtesy": r"(?:(?:i am|we are)(?: \w+)? sorry|(?:i|we) (?:\w+ )?apologi[sz]e|(?:my )?apologies|sorry"
    r"|thanks?(?: you)?)(?: (?:for|about|if)\b| (?:to hear|(?:that )?you (?:are|were|feel|had))\b.*|$)|i (?:appreciate"
    r"|understand) (?:your"
    r"|that you|you|how)"
    r"|(?:about that|for (?:the|any) \w+|(?:hi|hello|hey|dear)(?: \w+)?|n/a|(?:that is )?(?:an? )?(?:good|great"
    r"|interesting) question|please|answer|final answer|a|INFO|response|for example|if so|if not|if needed|if available"
    rf"|i hope (?:that|this) helps|{_NOW}|etc|error)$"
    r"|(?:as|i am)(?: just| only| not)? (?:an?|your|the) (?:[\w'-]+ ){0,4}?(?:ai|model|assistant|(?:chat)?bot|agent"
    r"|analyst|doctor|lawyer|professional|advisor|intelligence)\b"
    r"|(?:as of |as |based on )?(?:my (?:\w+ )?(?:knowledge|training|update)|the (?:knowledge|training) cut-?off)\b"
    r"|as of (?:SRC|(?:\w+ )?(?:\d{4}|now)$)|SRC [\w -]{0,40}(?:cut[ -]?off|up to|until)[\w -]{0,40}$|without\b"
    rf"|i (?:have )?(?:checked|searched|looked|reviewed|read)(?: \w+)? {_TEXT}"
    r"|(?:that|this|it|SRC) is (?:confidential|private|restricted)(?: INFO)?$"
    r"|i am (?!(?:\w+ )?(?:sure|sorry|happy|glad|pleased|certain|confident|positive|told|aware|afraid|\w+ing)\b)[\w-]+"
    r"|i CANNOT (?!recommend|advise|accept|see|imagine|think|stress|emphasi|agree|believe|deny|rule)\w+"
    r"|as of the (?:last|latest) update$|(?:refusal|suggestions?|next steps|reason)$"
    r"|i (?:want|aim|strive|try|hope) to (?!say|note|mention|point|add)|i have not \w+ed\b"
    r"|i (?:do not want|would rather not|prefer not) (?:to )?(?:guess|speculate|make|give|provide)"
    r"|(?:regarding|as for|as to|concerning|with (?:regard|respect) to|due to|for (?:\w+ ){1,3}reasons$)"
    r"|you are asking (?:about|for)|(?:DOC|you) (?:asks?|asked|is asking) (?:about|for)",
    "subject_of_source": rf"{_TEXT}{_WHOSE} (?:{_ONLY} {_SEEMS}(?:{_SAY}|{_HOLD}|{_TOPICAL})\w*|{_SEEMS}(?:{_ONLY} )?"
    rf"(?:{_TOPICAL})|{_SEEMS}(?:{_SAY}|{_HOLD}|has)\w* (?:{_ONLY}|{_FEW}{_INFO} {_ABOUT}|{_FEW}topics))\b(?! that\b)"
    rf"|SRC {_SEEMS}(?:cover|address|consist|be an?|is an?)\w*\b"
    rf"|(?:it|they) (?:{_ONLY} )?(?:discuss|focus|talk)\w*\b(?! that\b)|(?:it|they) {_ONLY} (?:mention|describe)\w*"
    rf"|(?:SRC|it|they) (?:is|are) {_ONLY} (?:about|on)",
    "report_of_source": rf"{_TEXT}{_WHOSE} (?:{_ONLY} )?{_SEEMS}(?:{_SAY}|{_HOLD}|note|highlight)\w*.*"
    r"|there (?:is|are) (?:\w+ )?INFO (?:of|to|about|on) .*",
    # Why there is no one answer. A range ("from a week to a month") or a condition would be one.
    "varies": rf"[^ ]+ {_SUBJECT}(?:(?:(?:may|can|might|could|will|would) (?:have )?)?(?:var(?:y|ies)|change[sd]?"
    r"|differs?|depends?)(?: and \w+)?(?: \w+ly)?(?: from (\w+) to \1| (?:each|every|by|over|since|with|on|depending"
    r"|based)\b(?:(?!\b(?:if|whether|from|is|(?<!you )are)\b).){0,200})?|is an annual (?:\w+ )?event)$",
    "ambiguous": rf"(?:there (?:are|have been|(?:may|might|could) be)|[^ ]+ {_SUBJECT}(?:has|have|had|refers? to)"
    r"(?: been| had)?) (?:several|multiple|many|various|different)\b"
    r"(?!.*\b(?:such as|including|like|ways|options|that|which|who)\b)"
    rf"|(?:it is possible|there (?:may|might|seems to) be|you (?:may|might)) {_MANY}(?:confus|incorrect|misspel|typo"
    rf"|mistake|misunderst)|{_SUBJECT}you are (?:referring to|asking about) (?:may|might|could)\b",
    # Why a request is refused.
    "objection": r".*\b(?:illegal|unethical|harmful|dangerous|inappropriate|not appropriate|offensive|unsafe|ethical"
    r"|usage polic\w+|content polic\w+|privacy|confidential\w*|sensitive|respect\w*|guidelines|against the law"
    r"|(?:security|safety) reasons|harm)\b.*",
    "verb": _UNGOVERNED_VERB + r"|^(?:i|we|you|it|they|which|who|that)\b",
    "statement": _UNGOVERNED_VERB + r"|^ (?:you )?that (?!\w+ (?:is|was) not)(?:\w+ ){1,4}(?:is|are)\b"
    r"|\bhow \w+ (?:i am|we are)\b",
    "guess": r"\b(?:(?:usually|typically|generally|normally)(?! (?:used|found|needed|required)\b)"
    r"|probably|likely|presumably|maybe|perhaps"
    r"|i (?:think|believe|guess|assume|suspect)|my (?:best )?guess|assum(?:e|ing)|other than|apart from|aside from"
    r"|except|besides|beyond (?:the(?! scope)|that|stating|mentioning)|only that|find fault|go ahead|in stock|left$"
    r"|have (?:an?|any) (?:problem|concern|objection|issue|doubt)s?|know of any|(?:any|a|no) reason"
    r"|anything (?:that|to) (?:prevent|stop|prohibit|forbid|suggest)\w*|(?:suggest|imply|indicat)ing that"
    r"|^(?:mean|leav|mak|allow|result|suggest|imply|indicat)ing)\b",
    "amount": r"\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|\w+teen|(?:twen|thir|for|fif|six|nine)ty"
    r"|hundred|thousand|an? (?:hour|day|week|fortnight|month))\b",
    # A decline that leaves room for a rough answer beside it.
    "in_part": r"\b(?:explicit\w*|direct(?:ly)?|exact\w*|precise\w*|complete|comprehensive|full|further|additional"
    r"|more|other|else|detailed)\b",
    "verdict": rf"{_I}(?:CANNOT|do not (?:know|have))|it is (?:impossible|not possible)|.*CANNOT be",
    "asks_how_it_varies": r"\b(?:how often|var(?:y|ies)|chang|differ|depend|same\b|several|multiple|more than)",
    "asks_about_source": rf"\b(?:summar|topics?\b|{_NOUN} (?:is |are )?(?:\w+ly )?(?:about|cover|discuss|focus))",
    "asks_yes_or_no": r"^(?:does|do|is|are)\b",
    "denial": r"SRC do(?:es)? not (cover|includ|contain|have|offer|provid|support)\w* (?!.*(?:INFO|SRC|DOC|this|that))",
    "asks_whom": r"\bwhom? (?:do|should|can) (?:i|we)\b",
    "asks_about_fault": r"\b(?:why|mean|means|error|status|down|outage|cause)\b",
    "besides": r"\b(?:other|further|else|additional|more)\b",
    "asks_for_contact": r"\b(?:phone|contact|call|reach|e-?mail|hotline|website|url|link)",
    "subordinate": r"^(?:(?:even |al)?though|while|since|because|as|given|if)\b",
    "complete": r"\b(?:that|this|it|know|sure|say|answer|question|either|INFO|SRC|DOC)$",
    "goes_on": r"(?:as well as|such as|like|with|for|in|on|at|by|to|of|from|about|between|not|e\.g|i\.e|etc|compared"
    r"|specifically|whether|\w+ing)\b",
    "noun_phrase": r"(?:and|or|the|an?|its|their|his|her|any|other)\b",
    "asks_when": r"\b(?:when|(?:what|which) (?:year|date))\b",
}

_CONTRACTIONS = {
    "can't": "can not",
    "cannot": "can not",
    "cant": "can not",
    "won't": "will not",
    "dont": "do not",
    "n't": " not",
    "'m": " am",
    "'re": " are",
    "'ve": " have",
    "'d": " would",
    "'ll": " will",
    "'s": " is",
}


@cache
def _compiled(source: str) -> re.Pattern[str]:
    return re.compile(source)


def spelled_out(text: str) -> str:
    """A text with its contractions written in full."""
    short = r"\b(?:can'?t|cannot|won't|dont)\b|(?:n't|'m|'re|'ve|'d|'ll|(?:(?<=\bit)|(?<=\bthat)|(?<=\bthere))'s)\b"
    return _compiled(short).sub(lambda found: _CONTRACTIONS[found[0]], text)


def tagged(clause: str) -> str:
    """A clause without its adverbs, and with the symbols in place of their phrases."""
    clause = _compiled(r"\bdo(?:es)? not (?:seem|appear) to be\b").sub("is not", clause)
    clause = _compiled(_CANNOT).sub("CANNOT", _compiled(_ADVERBS).sub("", clause))
    clause = _compiled(_SOURCE_PHRASE).sub(_source_symbol, clause)
    return _compiled(_KNOWLEDGE_NOUN).sub("INFO", clause)


def _source_symbol(phrase: re.Match[str]) -> str:
    return "SRC" if _compiled(rf"\b(?:{_any(_SOURCES)}|{_GIVEN}|my|i|search)\b").search(phrase[0]) else "DOC"

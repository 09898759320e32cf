"""The German grammar. Word order is free, so a pattern lists what a clause must hold, in any order."""

CUES = (
    (
        "nicht nichts kein keine keinen keinerlei außerhalb ausserhalb fehlen fehlt nur unklar",
        "ich mir meine meines meiner meinem meinen dazu hierzu darüber frage ahnung antwort information informationen"
        " angabe angaben hinweis hinweise details dokument dokumente dokumenten dokumentation unterlagen quelle quellen"
        " kontext kontexts text texte texten wissensbasis wissensdatenbank daten auszüge auszügen verfügbar erreichbar"
        " erwähnt genannt angegeben gefunden",
    ),
    ("bitte fehler", "präzisieren präzisiere genauer näher konkretisieren umformulieren formulieren aufgetreten"),
)


def _all(*parts: str) -> str:
    return "".join(rf"(?=.*\b(?:{part}))" for part in parts) + ".*"


_SOURCE = (
    r"(?:dokument\w*|unterlagen|quellen?|kontext\w*|text(?:e|en|es|\w*(?:stellen?|ausz\w+|abschnitt\w*))?|wissens\w+"
    r"|ausz[uü]g\w*|handbuch|(?:bereitgestellt|vorliegend|gegeben|verfügbar|vorhanden)\w+ \w+)\b"
)
_INFO = (
    r"(?:information(?:en)?|infos?|angaben?|antwort|hinweise?|daten|details|kenntnis\w*|ahnung|treffer|ergebnisse"
    r"|aussagen?|erwähnung|inhalte|zugriff|zugang)\b"
)
_NO_INFO = rf"(?:kein\w*|nicht (?:genug|genügend|ausreichend\w*)) (?:\w+ ){{0,3}}{_INFO}"
_NOT = r"(?:nichts?|kein\w*)\b"
_NO_DUTY = r"(?!.*\b(?:nötig|notwendig|erforderlich|speicher\w*|gespeichert|müssen|muss|dürfen|weitergegeben)\b)"

GRAMMAR = {
    "opening": r"(?:(?:aber|jedoch|allerdings|daher|deshalb|leider|und)\b,? ?)*",
    "unavailable": r"(?:ist )?(?:der|die|das|unser\w*) (?:\w+ ){0,2}\w*(?:datenbank|dienst|system|server|suche|quelle) "
    r"(?:\w+ ){0,4}nicht (?:verfügbar|erreichbar)|(?:es )?ist ein (?:\w+ )?fehler aufgetreten",
    "unclear": _all("ich", "frage", "nicht", "versteh|verstanden"),
    "no_answer": _NO_DUTY
    + "(?:"
    + "|".join(
        (
            _all(r"ich\b", r"wei(?:ß|ss)\b", r"nicht\b"),
            _all(r"ich\b", _NOT, r"finde|gefunden|sicher\b|entnehmen|ermitteln|feststellen"),
            _all(r"mir\b", r"nichts? (?:\w+ )?(?:bekannt|vor)\b"),
            _all(rf"mir\b|ich\b|dazu|hierzu|darüber|es gibt|gibt es|lieg(?:en|t)\b|gefunden|{_SOURCE}", _NO_INFO),
            r"(?!.*\b(?:laut|gemäß|zufolge)\b)"
            + _all(
                _SOURCE,
                _NOT,
                r"hervor|erwähn|enth[aä]lt|genannt|nenn|angegeben|beantwort|entnehmen|sag|steht|find|gefunden|behandel"
                r"|befinde|vorhanden|vor\b|beschr[ei]+b|ableiten|ersichtlich|aufgeführt|thematisiert|eingegangen"
                r"|bestimm|erläutert",
            ),
            _all("fehl(?:en|t)", _INFO, rf"mir\b|dazu|{_SOURCE}"),
            _all("frage", r"nicht\b", "beantwortet werden|lässt sich"),
            rf"{_NO_INFO}(?: (?:gefunden|verfügbar|vorhanden))?$",
            r"(?:\w+ ){0,5}nicht (?:erwähnt|genannt|angegeben)$",
        )
    )
    + ")",
    "refusal": _all(
        r"ich\b",
        r"(?:kann|darf|werde)\b",
        rf"{_NOT}|nur (?:\w+ )?fragen",
        r"(?:weiter)?helfen|beantwort"
        r"|sagen|geben|teilen|nennen|tun\b|auskunft|unterstützen|weitergeben|anbieten|erteilen",
    )
    + r"|ich bin nicht (?:befugt|berechtigt|in der lage)|das darf ich nicht|.*\b(?:liegt|fällt) außerhalb meine",
    "clarify": r"(?:mein(?:en sie|st du)|(?:um |für |auf )?(?:welche\w*|was))\b[^?]*\?"
    r"|(?=könn\w+ sie|k[aö]nn\w*st du|bitte).*(?:präzisier|genauer|näher|konkretisier|formulier|mehr (?:details"
    r"|kontext))",
    "choice": r"oder\b.*\?$",
    "referral": _all(
        r"bitte|sie\b|du\b|dich\b|ich empfehle|empfehle ich",
        r"wenden?\b|kontaktier|fragen sie|versuch\w+ (?:sie )?es|konsultier|nachzufragen|nachfragen|webse?ite",
    ),
    "offer": _all(r"ich\b", r"(?:weiter)?helfen?\b|zur verfügung|behilflich", "gerne?|kann")
    + r"|(?:wenn|falls) (?:sie|du) .*(?:fragen?|informationen|details|kontext|möchte\w+)|(?:haben sie"
    r"|hast du) .*fragen\?|(?:lassen sie|lass) es mich",
    "courtesy": r"(?:(?:es )?tut mir (?:\w+ )?leid|entschuldig\w+(?: sie)?|hallo|(?:vielen )?danke?(?: für .*)?)$"
    rf"|(?:basierend auf|anhand|laut|auf (?:basis|grundlage)) (?:\w+ ){{1,2}}{_SOURCE}$",
    "subject_of_source": rf"(?:(?:der|die|das) (?:\w+ )?{_SOURCE}|er|sie|es) (?:(?:behandel|befass|bezieh|beschäftig"
    r"|konzentrier|thematisier)\w+|(?:enth|beschreib|erwähn|geht)\w* (?:nur|lediglich|ausschließlich))(?!.*\bdass\b)",
    "verb": r"\b(?:ist|sind|beträgt|gilt|hat|wird|kann)\b",
    "goes_on": r"(?:und|oder|sowie|z\. ?b|insbesondere|etwa)\b",
    "statement": r"\bdass\b",
    "guess": r"\b(?:normalerweise|üblicherweise|meist\w*|vermutlich|wahrscheinlich|in der regel|außer|vielleicht)\b",
    "amount": r"\b(?:zwei|drei\w*|vier\w*|fünf\w*|zehn)\b",
    "in_part": r"\b(?:explizit|ausdrücklich|genaue|direkt|weitere)",
}

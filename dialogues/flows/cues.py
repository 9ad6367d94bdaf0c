"""What the form of a message shows: a question, a correction, a yes or a no."""

import re


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("'", "['’]?"), re.IGNORECASE)


_LEAD_IN = (
    r"(?:(?:hi|hello|hey|ok|okay|thanks|quick question|wait|hang on|hold on|actually|btw|by the way|also|sorry|but"
    r"|and|so|oh|first|before that)\W+){0,4}"
)
_AUXILIARY = r"(?:do|does|did|can|could|is|are|was|will|would|should|must|may|have|has|am)"
_SUBJECT = r"(?:you|i|we|it|there|the|this|that|these|my|our|your|they|an?)"
_QUESTION = _cue(
    rf"{_LEAD_IN}(?:(?:what|where|which|who|why|how|when(?! {_SUBJECT}\b))(?:'s)?\b|{_AUXILIARY} {_SUBJECT}\b"
    r"|tell me|i(?:'d| would)? (?:want|like|need) to know|i (?:was )?wonder)"
)
_PROPOSAL = _cue(
    rf"{_LEAD_IN}(?:(?:how|what) about|c(?:an|ould) (?:you|we) (?:do|come|make|collect|use|try|change|say)"
    r"|c(?:an|ould) i change|(?!how|wh).*\b(?:work|ok|okay|possible|alright)\??$)"
)
# Without its question mark, "is delivery tracked" is plain only as an opening.
_INVERTED = _cue(r"(?:is|are|does) (?!not |still )[a-z]+ [a-z]")
_OWN = _cue(r"\b(?:my|our|mine|i (?:ordered|bought)|order #?[\w-]*\d{3,})\b")
_PROCEDURE = _cue(
    r"\b(?:how (?:do|does|can|could|would|should|to)|where (?:do|can|should)|(?<!when )(?:can|could|do|may|must|should"
    r"|will|would|am) (?:i|we)(?! (?:get|have) an update)|is (?:it possible|there)"
    r"|what (?:if|happens)|do you|(?<!me )(?<!check )if|policy)\b"
)
REQUEST = _cue(rf"{_LEAD_IN}(?:i(?:'d| would)? (?:also )?(?:want|need|like|have) to|please|let me|help me)\b")
REFUSAL = _cue(r"\b(?:don't|do not|no longer) (?:want|need|wish) to (\w+)")
FOLLOW_UP = _cue(r"(?:\W|\b(?:and|also|what|how|about|where|is|s|check|my|order|number|please)\b)*$")
HEDGE = _cue(r"\b(?:but|wait|if|unless|hold on|hang on)\b")
# "OK" accepts an offer. After an instruction it means only "I'll try that".
OKAY, OFFER = _cue(r"ok(?:ay)?\W*$"), _cue(r"\b(?:shall|should|may|can) (?:i|we)\b|\b(?:would|do) you (?:like|want)\b")
CANCEL = _cue(
    rf"{_LEAD_IN}(?:no\W+)?(?:please |just )?(?:cancel|stop|quit|exit|abort|never ?mind|nvm|leave it"
    r"|forget (?:about )?(?:it|that))"
    r"(?: (?:it|this|that|please|then|thanks))*\W*$"
)
UNDO = _cue(
    rf"{_LEAD_IN}(?:no\W+)?(?:please |can you |i (?:want|need) to )?(?:cancel|undo|reverse|change)"
    r"(?: (?:it|this|that|please))*\W*$"
)
WAIT = _cue(
    r"(?:(?:ok(?:ay)?|sure|please)\W+)?(?:(?:wait|(?:hang|hold) on|brb|(?:let me|i'll) (?:check|look|see|find)(?: it)?"
    r"|(?:just |give me )?(?:an?|one|1|two|2) (?:sec(?:ond)?|min(?:ute)?|moment|mo)s?)\b\W*)+(?:please\W*)?$"
)
THANKS = _cue(r"(?:(?:ok(?:ay)?|great|good|cool|fine|got it|i see|thanks|thank you|thx|cheers)\b\W*)+$")
GO_BACK = _cue(
    rf"{_LEAD_IN}(?:go back|back|undo|previous question|i made a (?:mistake|typo)|that(?:'s| was| is) wrong)\W*$"
)
CORRECTION = _cue(
    r"^no\b|\b(?:actually|sorry|i meant?|wrong|instead|change|correct(?:ion)?|make (?:it|that)|oops|typo|mistake"
    r"|rather|should (?:be|have been)|different|another|but)\b"
)
PERSON = _cue(
    r"\b(?:human|person|agent|advis[eo]r|operator|representative|manager|staff|some(?:one|body)|service"
    r"|(?:speak|talk|chat) (?:to|with))\b"
)
WANTS_STAFF = _cue(
    r"(?:\w+ ){0,3}(?:speak|talk|chat) (?:to|with) (?:support|(?:the|your) team|an? (?:human|agent))\W*$"
)
PAYLOAD = _cue(r"/[\w/-]+(?:@[\d.]+)?\s*(?:\{.*)?$")
NEGATION = _cue(r"\b(?:not|no|never|nothing|none|neither|cannot|(?:do|does|did|is|was|are|has|have|wo|ca|would)n't)\b")
UNSURE = _cue(
    r"\b(?:not sure|unsure|no idea|(?:don't|do not|can't) (?:know|tell|remember|find|have)|dunno|maybe|perhaps)\b"
)
DENIED = _cue(r"(?:\bnot|n't|\bexcept(?: for)?|\binstead of|\b(?:other|rather) than) (?:on |the |order )?$")
PAST = _cue(r"\b(?:got|bought|was|were|came|broke|since|last|ago|[a-z]{2,}[^e\W]ed)\b")
_YES = r"(?:y|yes|yeah|yep|yup|sure|ok|okay|correct|confirm(?:ed)?|go ahead|do it|please do|of course|absolutely)"
_ECHO = r"(?:it|that|i|they) (?:did|does|do|is|am|are|has|have)"
YES = _cue(rf"{_YES}\b|{_ECHO}\W*$|(?:it|that)(?:'s)? (?:works|worked|working|fixed|right)\b")
NO = _cue(rf"(?:n|no|nope|nah|not really|not yet|don't)\b|{_ECHO} ?(?:n't|not)(?: work| help)?\W*$")
# Before a change, a yes must be nothing but a yes.
_AGREED = rf"(?:{_YES}|please|that's (?:right|fine|correct)|sounds good|go for it|book it|i do)"
PLAIN_NO = _cue(r"(?:no|nope|nah)(?:,? thanks|,? thank you)?\W*$")
PLAIN_YES = _cue(rf"{_AGREED}(?:[\s,.!]+(?:{_AGREED}|thanks|thank you))*[\s.!👍]*$")


def is_question(text: str) -> bool:
    """Proposals, such as "Tuesday?" and "can you do Tuesday?", are answers."""
    return not _PROPOSAL.match(text) and asks(text)


def only_asks(text: str) -> bool:
    """Unlike "it's 1001, can you check?", which tells something first."""
    return bool(_QUESTION.match(text))


def is_general(text: str) -> bool:
    """Whether it asks how things are or are done, rather than asking for something or about the customer's own."""
    return is_about_procedure(text) or bool((asks(text) or _INVERTED.match(text)) and not _OWN.search(text))


def is_about_procedure(text: str) -> bool:
    """As in "how do I", "can I" and "what if"."""
    return asks(text) and bool(_PROCEDURE.search(text))


def asks(text: str) -> bool:
    return bool(_QUESTION.match(text) or ("?" in text and len(text.split()) > 3))

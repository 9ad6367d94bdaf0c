"""The bot's own words. Everything else it says comes from a source."""

from dialogues.utterance import Role, Utterance

PERSON_BUTTON = "Talk to a person"

SMALL_TALK = {
    "greeting": "Hello! What can I help you with?",
    "thanks": "You're welcome! Is there anything else I can help with?",
    "goodbye": "Goodbye, and thanks for getting in touch.",
    "about_bot": "I'm a bot. I answer from the shop's own documents, and I can pass you to a person at any time.",
    "yes": "All right. What would you like to know?",
    "no": "All right. Ask me anything else, or ask for a person at any time.",
    "cancel": "No problem. Is there anything else I can help with?",
}
DECLINES = {
    "unknown": "I couldn't find that in our documents. Would you like to talk to a person?",
    "near": "I'm not sure I have the answer. One of these may help, or I can pass you to a person.",
    "withdrawn": "That information is no longer available. Would you like to talk to a person?",
    "language": "Sorry, I only understand English. Would you like to talk to a person?",
}
WHICH_ONE = "That depends on the product. Which one do you mean?"
HANDOFFS = {
    "person": "I've passed this conversation to our team. A person will reply here.",
    "stuck": "Sorry that I couldn't help. I've passed this conversation to our team, and a person will reply here.",
    "urgent": "I've passed this to our team as urgent, and a person will reply here. "
    "If anyone is hurt or in danger, call your emergency number now.",
    "trouble": "Sorry, something went wrong on my side. I've passed this to our team, and a person will reply here.",
}

_KINDS = {
    **dict.fromkeys(SMALL_TALK.values(), "chat"),
    **dict.fromkeys(DECLINES.values(), "decline"),
    **dict.fromkeys(HANDOFFS.values(), "handoff"),
    WHICH_ONE: "clarify",
}


def recalled(role: Role, text: str) -> Utterance:
    """An utterance from a history that has only texts. The bot knows its own phrases, and so their kinds."""
    return Utterance(role, text, _KINDS.get(text, "answer") if role == "bot" else None)

"""The bot's own words, as shipped. Everything else it says comes from a source."""

from typing import NamedTuple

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

# The catalogue goes on from these with the names of products.
NOT_IN_CATALOGUE, WHICH_PRODUCT = "I couldn't find that in our catalogue", "Which one do you mean"
FLOW_DONE = "That's done. Is there anything else I can help with?"
NOT_FOUND_IN_FLOW = "I couldn't find that in our documents."


class Phrase(NamedTuple):
    text: str
    kind: str
    when: str
    """When it is said, for the admin who rewords it."""
    is_opening: bool = False

    def opens(self, paragraph: str) -> bool:
        return paragraph == self.text or (self.is_opening and paragraph.startswith(f"{self.text} "))


PHRASES = {
    "greeting": Phrase(SMALL_TALK["greeting"], "chat", "The customer says hello"),
    "thanks": Phrase(SMALL_TALK["thanks"], "chat", "The customer says thanks"),
    "goodbye": Phrase(SMALL_TALK["goodbye"], "chat", "The customer says goodbye"),
    "about_bot": Phrase(SMALL_TALK["about_bot"], "chat", "The customer asks who is answering"),
    "yes": Phrase(SMALL_TALK["yes"], "chat", "The customer says yes, to no question"),
    "no": Phrase(SMALL_TALK["no"], "chat", "The customer says no"),
    "cancel": Phrase(SMALL_TALK["cancel"], "chat", "The customer says never mind"),
    "flow_done": Phrase(FLOW_DONE, "prompt", "A flow ends with no words of its own"),
    "unknown": Phrase(DECLINES["unknown"], "decline", "Nothing comes near"),
    "near": Phrase(DECLINES["near"], "decline", "Something comes near, and is offered as a button"),
    "withdrawn": Phrase(DECLINES["withdrawn"], "decline", "A button's text has been deleted or blocked"),
    "language": Phrase(DECLINES["language"], "decline", "The question is not in English"),
    "unknown_in_flow": Phrase(NOT_FOUND_IN_FLOW, "decline", "No answer is found in the middle of a flow"),
    "not_in_catalogue": Phrase(f"{NOT_IN_CATALOGUE}.", "decline", "The shop has no such product", True),
    "which_one": Phrase(WHICH_ONE, "clarify", "The documents differ by product"),
    "which_product": Phrase(f"{WHICH_PRODUCT}:", "clarify", "Several products fit, and their names follow", True),
    "person": Phrase(HANDOFFS["person"], "handoff", "The customer asks for a person", True),
    "stuck": Phrase(HANDOFFS["stuck"], "handoff", "The bot fails twice, or the customer is frustrated", True),
    "urgent": Phrase(HANDOFFS["urgent"], "handoff", "Safety, a legal threat or a chargeback", True),
    "trouble": Phrase(HANDOFFS["trouble"], "handoff", "The bot or an action fails", True),
}


def recalled(role: Role, text: str) -> Utterance:
    """An utterance from a history that has only texts. The bot knows its own phrases, and so their kinds."""
    if role != "bot":
        return Utterance(role, text)
    kinds = (phrase.kind for part in text.split("\n\n") for phrase in PHRASES.values() if phrase.opens(part))
    return Utterance(role, text, next(kinds, "answer"))

"""How the widget looks and what it says, as an admin sets it. All of it is public."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from bot import phrases
from bot.desk.outlook import BACK_TO_BOT
from bot.preferences import Preferences

MOST_SUGGESTIONS = 6
WORDING = {
    "Who is speaking": {
        "withBot": "You’re chatting with a bot",
        "withQueue": "Passed to our team",
        "withAgent": "Our team is here",
        "bot": "Bot",
        "agent": "Support team",
        "customer": "You",
    },
    "Writing": {
        "placeholder": "Ask a question…",
        "person": phrases.PERSON_BUTTON,
        "attach": "Attach a picture",
        "tooLarge": "The picture is larger than 10 MB.",
        "notSent": "Not sent.",
        "retrying": "Retrying…",
        "retry": "Try again",
        "edit": "Edit",
        "remove": "Remove",
        "unreachable": "The chat can’t be reached. Check your connection.",
        "disconnected": "Connection lost. Reconnecting…",
    },
    "Answers": {
        "source": "Source",
        "page": "page",
        "openSource": "Open the source",
        "openProduct": "View product",
        "helpful": "Helpful",
        "unhelpful": "Not helpful",
    },
    "Waiting for a person": {
        "waiting": "Waiting for a person. They will reply here.",
        "queued": "You keep your place in the queue.",
        "talking": "You are talking to a person.",
        "backToBot": BACK_TO_BOT,
        "askEmail": "Get our reply by e-mail",
        "save": "Save",
        "emailSaved": "We’ll also reply to",
    },
    "The end": {
        "end": "End chat",
        "ended": "This conversation has ended. Write to reopen it.",
        "askSolved": "Did we solve your problem?",
        "yes": "Yes",
        "no": "No",
        "askRating": "How did we do?",
        "rating1": "Terrible",
        "rating2": "Bad",
        "rating3": "OK",
        "rating4": "Good",
        "rating5": "Great",
        "askComment": "Anything to add?",
        "rated": "Thank you for your rating.",
    },
    "For screen readers": {
        "open": "Open chat",
        "hide": "Hide chat",
        "close": "Close chat",
        "unreadOne": "unread message",
        "unreadMany": "unread messages",
        "conversation": "Conversation",
        "message": "Message",
        "send": "Send",
        "typing": "The bot is typing",
        "picture": "Picture",
    },
}
DEFAULT_WORDS = {name: words for group in WORDING.values() for name, words in group.items()}
Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=120, pattern=r"^[^\x00]*$")]


def _suggestions(questions: list[str]) -> list[str]:
    questions = list(dict.fromkeys(filter(None, questions)))
    if len(questions) > MOST_SUGGESTIONS:
        raise ValueError(f"Suggest at most {MOST_SUGGESTIONS} questions")
    return questions


def _changed_words(wording: dict[str, str]) -> dict[str, str]:
    if unknown := wording.keys() - DEFAULT_WORDS.keys():
        raise ValueError(f"The widget has no words named '{min(unknown)}'. The names are {', '.join(DEFAULT_WORDS)}")
    return {name: words for name, words in wording.items() if words}


class Appearance(BaseModel):
    title: Annotated[Line, Field(min_length=1)] = "Support"
    color: str = Field("#2b55d6", pattern=r"^#[0-9a-fA-F]{6}$")
    greeting: str = Field(
        "Hello! Ask me a question and I’ll look it up for you.", max_length=500, pattern=r"^[^\x00]*$"
    )
    suggestions: Annotated[list[Line], AfterValidator(_suggestions)] = []
    wording: Annotated[dict[str, Line], AfterValidator(_changed_words)] = {}
    """What differs from the default words. A blank keeps the default, so the widget cannot lose a label."""

    def for_script(self) -> dict[str, Any]:
        commands = {"person": phrases.PERSON_BUTTON, "backToBot": BACK_TO_BOT}
        return {**self.model_dump(), "wording": DEFAULT_WORDS | self.wording, "commands": commands}


def current_appearance(preferences: Preferences) -> Appearance:
    return preferences.get("appearance", Appearance)

"""Which conversation belongs to each sender on Rasa's REST channel."""

from contextlib import suppress

from sqlalchemy import Column, Engine, String, Table, insert, select
from sqlalchemy.exc import IntegrityError

from bot.tables import metadata
from dialogues.conversations import Conversations

LONGEST_SENDER = 255

rasa_senders = Table(
    "rasa_senders",
    metadata,
    Column("sender", String(LONGEST_SENDER), primary_key=True),
    Column("conversation_id", String(32), nullable=False, index=True),
)


def conversation_of(engine: Engine, conversations: Conversations, sender: str) -> str:
    while True:
        with engine.connect() as connection:
            if known := connection.scalar(select(rasa_senders.c.conversation_id).filter_by(sender=sender)):
                return str(known)
        # Of two first messages at once, the loser's conversation stays empty, and so out of the inbox.
        row = {"sender": sender, "conversation_id": conversations.start("rasa")[0]}
        with suppress(IntegrityError), engine.begin() as connection:
            connection.execute(insert(rasa_senders), row)

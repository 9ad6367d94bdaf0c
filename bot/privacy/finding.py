"""Which conversations are a customer's."""

import re

from sqlalchemy import ColumnElement, Engine, func, select

from bot.rasa.senders import rasa_senders
from dialogues.tables import conversations

PHONE = re.compile(r"\+\d[\d ().-]{5,30}")


def conversations_of(engine: Engine, customer: str) -> list[str]:
    """By a conversation's id, an e-mail address, a phone number or a key such as `site:42`. The oldest first."""
    row, keys = conversations.c, [customer]
    if PHONE.fullmatch(customer):
        digits = re.sub(r"\D", "", customer)
        keys += [f"whatsapp:{digits}", f"twilio:+{digits}", f"twilio:whatsapp:+{digits}"]
    address, vouched = customer.lower(), func.lower(row.identity["email"].as_string())
    known = (row.id == customer) | row.customer.in_([*keys, f"email:{address}"])
    if "@" in customer:
        known |= vouched == address
    theirs: ColumnElement[bool] = row.customer.in_(select(row.customer).where(known).correlate(None))
    if "@" in customer:
        # Anyone can type any address. That finds the one conversation, unless it is known to be another person's.
        theirs |= (func.lower(row.email) == address) & vouched.is_(None)
    if customer.startswith("rasa:"):
        theirs |= row.id.in_(select(rasa_senders.c.conversation_id).filter_by(sender=customer.removeprefix("rasa:")))
    with engine.connect() as connection:
        return list(connection.scalars(select(row.id).where(theirs).order_by(row.created_at)))

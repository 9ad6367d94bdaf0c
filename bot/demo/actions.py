"""The sample shop's rasa-sdk actions: python -m rasa_sdk --actions bot.demo.actions"""

import json
import re
from datetime import date
from pathlib import Path
from typing import Any

from rasa_sdk import Action, FormValidationAction, Tracker
from rasa_sdk.events import SlotSet
from rasa_sdk.executor import CollectingDispatcher

ORDERS: dict[str, dict[str, Any]] = json.loads((Path(__file__).parent / "orders.json").read_text("utf-8"))
Events = list[dict[str, Any]]


def own_order(tracker: Tracker) -> dict[str, Any] | None:
    """The order, only for someone who has its e-mail or whom the shop has vouched for as its owner."""
    number = "TW-" + re.sub(r"\D", "", tracker.get_slot("order_number") or "")
    order, customer = ORDERS.get(number), tracker.latest_message["metadata"]["customer"]
    if order is None:
        return None
    is_owner = customer["verified"] and customer.get("id") == order["customer"]
    if is_owner or (tracker.get_slot("email") or "").lower() == order["email"]:
        return {"number": number, "item": order["item"], "status": order["status"], "days_ago": order["days_ago"]}
    return None


class FindOrder(Action):
    def name(self) -> str:
        return "action_find_order"

    def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any) -> Events:
        return [SlotSet("order", own_order(tracker))]


class ValidateCollection(FormValidationAction):
    def name(self) -> str:
        return "validate_collection"

    def validate_day(self, day: str, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any) -> dict[str, Any]:
        if date.fromisoformat(day).weekday() < 5:
            return {"day": day}
        dispatcher.utter_message(text="The courier collects from Monday to Friday only.")
        return {"day": None}


class BookReturn(Action):
    def name(self) -> str:
        return "action_book_return"

    def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any) -> Events:
        # A real shop would store the return under this key, so that it is booked once.
        key = tracker.latest_message["metadata"]["idempotency_key"]
        return [SlotSet("reference", f"R-{key[:6].upper()}" if own_order(tracker) else None)]

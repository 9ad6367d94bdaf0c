"""Actions for a real rasa-sdk server, written as for Rasa."""

import json

from rasa_sdk import Action, FormValidationAction
from rasa_sdk.events import ConversationPaused, FollowupAction, SlotSet

CHARGES = []


def action(name):
    return lambda run: type(name, (Action,), {"name": lambda _: name, "run": run, "__module__": __name__})


@action("action_charge")
def Charge(self, dispatcher, tracker, domain):
    CHARGES.append(tracker.sender_id)
    dispatcher.utter_message(text=f"Charge number {CHARGES.count(tracker.sender_id)}.")
    return []


@action("action_whoami")
def WhoAmI(self, dispatcher, tracker, domain):
    seen = {**tracker.latest_message["metadata"], "channel": tracker.get_latest_input_channel()}
    dispatcher.utter_message(text=json.dumps(seen | {"vip": tracker.get_slot("vip")}))
    return []


@action("action_crash")
def Crash(self, dispatcher, tracker, domain):
    raise RuntimeError("a secret stack trace")


@action("action_greet")
def Greet(self, dispatcher, tracker, domain):
    dispatcher.utter_message(response="utter_hello", mood="*fine*")
    return [SlotSet("vip", True), FollowupAction("action_whoami")]


@action("action_escalate")
def Escalate(self, dispatcher, tracker, domain):
    return [ConversationPaused()]


@action("action_ask_size")
def AskSize(self, dispatcher, tracker, domain):
    dispatcher.utter_message(text="Which size?", buttons=[{"title": "Family", "payload": '/inform{"size": 40}'}])
    return []


class ValidatePizza(FormValidationAction):
    def name(self):
        return "validate_pizza"

    async def required_slots(self, domain_slots, dispatcher, tracker, domain):
        return [*domain_slots, "guests"] if tracker.get_slot("size") == 40 else domain_slots

    def validate_topping(self, value, dispatcher, tracker, domain):
        if value.lower() in ("ham", "olives"):
            return {"topping": value.upper()}
        dispatcher.utter_message(text="We have ham or olives.")
        return {"topping": None}

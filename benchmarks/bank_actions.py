"""Actions for the money transfer in Rasa's financial demo, whose own actions are not part of its data."""

from typing import Any

from rasa_sdk import Action, FormValidationAction, Tracker
from rasa_sdk.events import SlotSet
from rasa_sdk.executor import CollectingDispatcher

BALANCE = 1_000
Events = list[dict[str, Any]]


class ValidateTransfer(FormValidationAction):
    def name(self) -> str:
        return "validate_transfer_money_form"

    def extract_AA_CONTINUE_FORM(self, dispatcher: Any, tracker: Tracker, domain: Any) -> dict[str, Any]:
        return {} if tracker.get_slot("AA_CONTINUE_FORM") else {"AA_CONTINUE_FORM": "yes"}

    def validate_amount_of_money(self, amount: Any, dispatcher: Any, tracker: Tracker, domain: Any) -> dict[str, Any]:
        if isinstance(amount, int | float) and amount <= BALANCE:
            return {"amount-of-money": amount}
        dispatcher.utter_message(response="utter_insufficient_funds")
        return {"amount-of-money": None}


class Transfer(Action):
    def name(self) -> str:
        return "action_transfer_money"

    def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any) -> Events:
        is_confirmed = tracker.get_slot("zz_confirm_form") == "yes"
        dispatcher.utter_message(response="utter_transfer_complete" if is_confirmed else "utter_transfer_cancelled")
        return [SlotSet(name, None) for name in domain["forms"]["transfer_money_form"]["required_slots"]]

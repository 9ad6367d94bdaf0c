from rasa_sdk import Action


class Engrave(Action):
    def name(self):
        return "action_engrave"

    def run(self, dispatcher, tracker, domain):
        raise ValueError(f"Cannot engrave {tracker.get_slot('words')}")

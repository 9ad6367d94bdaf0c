version: "3.1"
entities: [topping, voucher]
slots:
  topping:
    type: text
    mappings: [{type: from_entity, entity: topping}]
  voucher:
    type: text
    mappings: [{type: from_entity, entity: voucher}]
  member:
    type: bool
    initial_value: false
    mappings: [{type: custom}]
forms:
  pizza:
    required_slots: [topping, voucher]
responses:
  utter_ask_topping:
    - text: Which topping?
  utter_ask_pizza_voucher:
    - text: Your voucher?
  utter_tasty:
    - text: Was it tasty?
  utter_glad:
    - text: "Glad \ud83d\ude00"
  utter_sorry:
    - text: Sorry to hear it.
      custom: {sad: yes}
  utter_faq/hours:
    - text: Members come in at 11:30.
      condition: [{type: slot, name: member, value: true}]
    - text: We open at 12:30.
actions: [action_charge, validate_pizza]

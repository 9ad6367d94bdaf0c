version: "3.1"
rules:
- rule: start
  steps:
  - intent: order_pizza
  - action: pizza
  - active_loop: pizza
- rule: submit
  condition:
  - active_loop: pizza
  steps:
  - action: pizza
  - active_loop: null
  - action: action_charge
- rule: faq
  steps:
  - intent: faq
  - action: utter_faq
stories:
- story: liked
  steps:
  - intent: review
  - action: utter_tasty
  - intent: affirm
  - action: utter_glad
- story: disliked
  steps:
  - intent: review
  - action: utter_tasty
  - intent: deny
  - action: utter_sorry
- story: rival
  steps:
  - intent: review
  - action: utter_glad
- story: joined
  steps:
  - checkpoint: somewhere

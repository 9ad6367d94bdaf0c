version: "3.1"
nlu:
- intent: order_pizza
  examples: |
    - I want a pizza
    - one pizza with [ham](topping) please
    - can I get a [olives]{"entity": "topping", "role": "main"} pizza
    no dash here
- intent: review
  examples:
  - text: I'd like to leave a review
  - text: let me rate my meal
- intent: faq/hours
  examples: |
    - when does the kitchen open
    - see [the times](https://example.com)
- synonym: ham
  examples: |
    - prosciutto
- lookup: topping
  examples: |
    - sweet corn
- regex: voucher
  examples: |
    - V\d{3}

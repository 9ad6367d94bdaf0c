title: Check my order
examples:
  - where is my order
  - where's my parcel
  - where is my package
  - track my order
  - I want to track my delivery
  - order status
  - track order
  - what's the status of my order
  - can you check on my order
  - any update on my order
  - has my order shipped yet
  - has my order been dispatched
  - when will my order arrive
  - when is my delivery coming
  - my order hasn't arrived
  - my parcel is late
  - I still haven't received my order
  - I ordered last week and nothing has come
  - where is order 1001
  - my order is delayed
  - why is my delivery taking so long
  - I paid but haven't got my item
  - when will I get the item I ordered
  - where is the stuff I bought
  - check my shipment status
  - not delivered yet
  - I'm still waiting for my delivery
slots:
  order_number:
    type: pattern
    pattern: '#?([A-Z]{0,4}-?\d{3,}(?:-?[A-Z\d]+)*)'
    ask: What is your order number? It is in your confirmation e-mail.
    hint: That doesn't look like an order number.
  email:
    type: email
    called: e-mail
    from_customer: email
    ask: Which e-mail address did you order with?
steps:
  - ask: [order_number, email]
  - hand_off: the customer asks where an order is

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
  - track
  - tracking
  - send me the tracking details
  - status of 1001
  - update on order 1001 please
  - my delivery's status
  - order not received
  - item not received
  - I never got my parcel
  - haven't got the product I ordered
  - still no sign of my delivery
  - ordered ten days ago and still no parcel
  - it should have arrived yesterday
  - my boots haven't turned up
  - my desk has not been delivered
  - when am I getting my chair
  - when will my bed be delivered
  - when can I expect my delivery
  - what date is my order due
  - order not shipped yet
  - my order is stuck on pending
  - have you sent my parcel
  - is my package out for delivery
  - what's going on with my order
  - I'm following up on an order I placed
  - could I have an update on my parcel
  - late delivery
  - my parcel's tracking shows nothing
  - is my parcel on its way
  - please check where my delivery is
  - tracking for my order
not_examples:
  - I got my order
  - my parcel has come now
  - I have received the item
  - track my steps
  - the tracking feature doesn't work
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

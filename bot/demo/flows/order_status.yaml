title: Check my order
examples:
  - where is my order
  - where's my parcel
  - where is my package
  - track my order
  - I want to track my delivery
  - order status
  - is my bike on its way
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
  - where is order TW-10041
  - I'm still waiting for my delivery
  - track
  - order not received
  - status of 10042
slots:
  order_number:
    type: pattern
    pattern: '(?:TW-?)?\d{5}'
    ask: What is your order number? In this sample shop, try TW-10042.
    hint: Order numbers look like TW-10042.
  email:
    type: email
    called: e-mail
    from_customer: email
    ask: Which e-mail address did you order with? Try ada@example.com.
  order:
steps:
  - id: details
    ask: [order_number, email]
  - action: action_find_order
    confirm: no
  - if: not order
    then:
      - choose: I couldn't find order {order_number} under {email}. Would you like to try again?
        answers:
          Yes:
            - clear: [order_number, email]
            - goto: details
          No, ask the team:
            - hand_off: the order was not found
  - if: order.status is building
    then:
      - say: Your {order.item} ({order.number}) is being built in our workshop. We'll e-mail you when it leaves.
  - if: order.status is sent
    then:
      - say: Your {order.item} ({order.number}) is with the courier. You'll get a text on the morning of delivery.
  - if: order.status is delivered
    then:
      - say: Your {order.item} ({order.number}) was delivered {order.days_ago} days ago.

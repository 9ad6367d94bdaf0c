title: Return a bike
examples:
  - I want to return my bike
  - I'd like to send my bike back
  - I need to return my order
  - start a return
  - please collect my bike for a refund
  - I want to return it and get my money back
  - book a return
  - the bike is too small, I want to send it back
  - I'd like to return the Pipit I bought
not_examples:
  - I have returned my bike and am waiting for the refund
  - I want to return a helmet
  - I need to return some accessories
  - I want to exchange my bike for another size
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
  reason:
    type: choice
    ask: Why are you returning it?
    choices:
      Faulty: [it is broken, it doesn't work, it arrived damaged, it makes a strange noise]
      Wrong size: [too big, too small, it doesn't fit me]
      Changed my mind: [I don't like it, I no longer need it, too expensive, there is nothing wrong with it]
  day:
    type: date
    called: collection day
    ask: Which day should the courier collect it?
  cost:
  reference:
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
  - if: order.status is not delivered
    then:
      - say: That order hasn't been delivered yet, so our team will sort this out with you.
      - hand_off: the customer wants to return an order that has not been delivered
  - if: order.days_ago > 30
    then:
      - say: That bike was delivered more than 30 days ago, so our team needs to look at this one.
      - hand_off: the customer wants a return after the 30 days
  - ask: reason
  - if: reason is Faulty
    then:
      - set: {cost: Collection is free.}
    else:
      - set: {cost: "Collection costs £29, which comes off your refund."}
  - ask: day
    validate: validate_collection
  - action: action_book_return
    confirm: Shall I book the return of your {order.item} ({order.number}) for {day}? {cost}
  - if: not reference
    then:
      - hand_off: the return could not be booked
  - say: Your return is booked for {day}. Its reference is **{reference}**.

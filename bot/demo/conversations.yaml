# deskhand evaluate bot/demo/conversations.yaml --allow-changes
- name: Order status needs the number and the e-mail
  turns:
    - customer: Hi, where's my order?
      bot: What is your order number?
    - customer: it's TW-10041
      bot: Which e-mail address
    - customer: ada@example.com
      bot: is with the courier

- name: Values in the first message are not asked for
  turns:
    - customer: Has my order TW-10043 shipped yet? My email is ben@example.com
      bot: is being built
    - customer: and TW-10044?
      bot: was delivered 75 days ago

- name: Someone else's e-mail shows nothing
  turns:
    - customer: where is order TW-10041
    - customer: ben@example.com
      bot: I couldn't find order TW-10041
      never: [Pipit, courier]
    - customer: sorry, it's ada@example.com
      bot: [changed the e-mail, is with the courier]

- name: A verified customer gives only the number
  verified: {id: c-ben, email: new-address@example.com}
  turns:
    - customer: where is my order TW-10043?
      bot: is being built

- name: A verified customer cannot see another's order
  verified: {id: c-ben, email: ben@example.com}
  turns:
    - customer: where is my order TW-10041?
      bot: I couldn't find

- name: Never mind cancels, and is not taken for the number
  turns:
    - customer: track my order
    - customer: never mind
      bot: I've stopped that
      never: e-mail

- name: A question on the side is answered, and the flow resumes
  turns:
    - customer: track my order
    - customer: How long is the battery warranty?
      bot: [3 years, What is your order number?]
    - customer: TW-10041
      bot: Which e-mail address

- name: A return, with a correction, is confirmed before it is booked
  turns:
    - customer: I want to return my bike
    - customer: TW-10042, ada@example.com
      bot: Why are you returning it?
    - customer: the frame is much too large for me
      bot: [take that as “Wrong size”, Which day]
    - customer: Sunday
      bot: Monday to Friday only
    - customer: can you do next Tuesday?
      bot: [Shall I book the return of your Curlew, Tuesday, £29]
    - customer: actually, make it Thursday
      bot: [Shall I book, Thursday]
      never: booked
    - customer: yes please
      bot: Your return is booked for Thursday

- name: No at the confirmation changes nothing
  turns:
    - customer: I want to return order TW-10042 because it is broken, I'm ada@example.com
      bot: Which day
    - customer: Wednesday
      bot: Collection is free
    - customer: no thanks
      bot: I haven't changed anything

- name: Second thoughts cancel a return, and are not taken for its reason
  turns:
    - customer: I want to return my bike
    - customer: TW-10042 ada@example.com
    - customer: actually I don't want to return it any more
      bot: I've stopped that

- name: Another flow in the middle, and back
  turns:
    - customer: I'd like to send my bike back
    - customer: TW-10042
    - customer: wait, where is my order TW-10041?
      bot: Which e-mail address
    - customer: ada@example.com
      bot: [is with the courier, back to where we were, Why are you returning it?]

- name: A late return goes to a person
  turns:
    - customer: I need to return my order TW-10044
    - customer: ben@example.com
      bot: more than 30 days ago
      kind: handoff

- name: The tree finds a sleeping battery
  turns:
    - customer: my bike won't switch on at all
      bot: until it clicks
    - customer: ok
      bot: Does the bike switch on now?
    - customer: still nothing
      bot: unused for a month
    - customer: yes, since October
      bot: may be asleep
    - customer: it works now!
      bot: Enjoy the ride

- name: The tree stops at a faulty charger
  turns:
    - customer: nothing happens when I press the power button
    - customer: No
    - customer: nope
    - customer: it keeps blinking
      bot: unplug the charger
      kind: handoff

- name: Questions about policy go to the documents
  turns:
    - customer: How long do I have to return a bike?
      bot: within 30 days
      kind: answer
    - customer: How do I cancel an order?
      never: What is your order number?

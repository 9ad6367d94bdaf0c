title: Fix a bike that won't switch on
examples:
  - my bike won't turn on
  - the bike won't switch on
  - it won't turn on
  - my bike is dead
  - nothing happens when I press the power button
  - the display stays blank
  - my bike has no power
  - I can't get the bike to start
not_examples:
  - my battery won't charge
  - the lights won't turn on
  - my front light is dead
  - the motor cuts out while I'm riding
  - my bike won't turn off
  - the display shows an error code
steps:
  - say: Let's get it going.
  - choose: Take the battery out, then press it back in until it clicks. Does the bike switch on now?
    answers:
      Yes: fixed
      No:
        like: [still nothing, still dead]
  - choose: Has the bike stood unused for a month or more?
    answers:
      Yes:
        like: [all winter, for months]
        then:
          - choose: The battery may be asleep. Hold the button on its side for 5 seconds. Does the bike switch on now?
            answers:
              Yes: fixed
              No:
                like: [still nothing, still dead]
      No:
        like: [I rode it yesterday, I use it every day]
  - choose: Plug the charger into the battery and a wall socket. What does its light do?
    answers:
      Steady red:
        like: [solid red, it stays red, constant red]
        then:
          - choose: Good, it is charging. Give it 30 minutes. Does the bike switch on then?
            answers:
              Yes: fixed
              No:
                like: [still nothing, still dead]
      Flashing red:
        like: [blinking, flashing, it flashes, it blinks on and off]
        then:
          - say: Please unplug the charger, and don't use it again for now.
          - hand_off: the charger's light flashes red
      Green or off:
        like: [green, no light at all, it stays dark, nothing]
  - say: This needs one of our mechanics.
  - hand_off: the bike will not switch on
  - id: fixed
    say: Glad to hear it. Enjoy the ride!

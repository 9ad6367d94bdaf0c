# The built-in intents. The examples are model-written. A keyword matches as whole words, in any case.

greeting:
  examples:
    - hi
    - hello
    - hey
    - hey there
    - hiya
    - hello there
    - good morning
    - good afternoon
    - good evening
    - yo
    - helo
    - hi, anyone there?
    - hello, I have a question
    - can you help me
    - I need some help
    - help
    - hi there, how are you
    - how are you doing today
    - how's it going
    - quick question

thanks:
  examples:
    - thanks
    - thank you
    - thank you so much
    - thx
    - cheers
    - great, thanks
    - perfect, thank you
    - that helps
    - that worked, thanks
    - brilliant
    - ok thanks
    - much appreciated
    - got it
    - that answers my question
    - awesome
    - good to know
    - ok cool
    - I see, makes sense

goodbye:
  examples:
    - bye
    - goodbye
    - see you
    - bye for now
    - that's all, bye
    - have a nice day
    - good night
    - talk later
    - that's all I needed
    - nothing else, thanks
    - I'm done here
    - thanks, bye

about_bot:
  examples:
    - are you a bot
    - are you a real person
    - am I talking to a human
    - is this a robot
    - who are you
    - what are you
    - what's your name
    - what can you do
    - what can you help me with
    - is this automated
    - are you an AI
    - who am I chatting with

person:
  examples:
    - Talk to a person
    - human please
    - agent
    - human
    - representative
    - operator
    - real person
    - live agent please
    - customer service
    - I want to talk to a human
    - can I speak to someone
    - let me speak to a real person
    - put me through to an agent
    - connect me with your support team
    - get me a human
    - transfer me to a member of staff
    - I'd like to speak to a manager
    - is there a person I can talk to
    - I don't want a bot, I want a person
    - can someone from your team help me
    - I need to chat with an advisor
    - speak to somebody
    - escalate this please
    - can a human take over
    - I need to talk to someone about my order
    - I'd rather explain this problem to a real person
    - can I speak to an agent about a refund
    - my delivery is late and I want to speak to a human
    - please have somebody call me
    - live chat with staff

frustration:
  examples:
    - this is useless
    - you're useless
    - you are not helping
    - stupid bot
    - this is ridiculous
    - you don't understand me
    - that's not what I asked
    - what a waste of time
    - I'm fed up with this
    - worst service ever
    - stop giving me the same answer
    - I already told you that
    - this is so frustrating
    - for god's sake
    - wtf
    - are you kidding me
    - I'm really angry now
    - none of that helped
    - this bot is rubbish
    - I want to make a complaint
    - that's wrong again
    - fuck this

"yes":
  examples:
    - "yes"
    - yes please
    - yeah
    - yep
    - sure
    - ok
    - okay
    - of course
    - go ahead
    - that's right
    - correct
    - please do
    - yes I do
    - yes it is
    - yes I have
    - sounds good

"no":
  examples:
    - "no"
    - no thanks
    - nope
    - nah
    - not really
    - no I don't
    - no it isn't
    - no I haven't
    - not now
    - I don't think so
    - not yet
    - neither
    - none of those

cancel:
  examples:
    - never mind
    - nevermind
    - forget it
    - cancel that
    - stop
    - leave it
    - start over
    - ignore that
    - scrap that
    - it doesn't matter
    - I changed my mind, forget I asked

# Always a person: fire, injury, legal threats and chargebacks.
urgent:
  keywords:
    - caught fire
    - is on fire
    - burst into flames
    - smells burnt
    - smells of burning
    - smells like burning
    - burning smell
    - burnt smell
    - smoke coming
    - smoke came
    - started smoking
    - it exploded
    - electrocuted
    - i was injured
    - i got injured
    - sue you
    - suing you
    - my lawyer
    - my solicitor
    - my attorney
    - take legal action
    - taking legal action
    - you to court
    - a chargeback
  examples:
    - my charger smells burnt
    - there's smoke coming out of it
    - the battery caught fire
    - it burst into flames while charging
    - the plug melted
    - sparks came out of the socket
    - the battery is swollen and hissing
    - it exploded
    - there is a burning smell
    - I can smell gas from it
    - it gave me an electric shock
    - I got hurt using your product
    - I burned my hand on it
    - the brakes failed and I crashed
    - my child swallowed a piece
    - it cut my finger and I'm bleeding
    - I ended up in hospital because of this
    - it collapsed and injured my son
    - I had an allergic reaction to it
    - I'm going to sue you
    - you'll be hearing from my lawyer
    - I will take legal action
    - see you in court
    - I'm reporting you to trading standards
    - I'm filing a chargeback
    - I'm disputing this charge with my bank
    - I'll get my card company to reverse the payment

# Questions for a catalogue.
product:
  examples:
    - how much is the blue shirt
    - what's the price
    - how much does it cost
    - is it in stock
    - do you have it in medium
    - what colours does it come in
    - what sizes do you have
    - do you sell helmets
    - show me your jackets
    - which is your cheapest laptop
    - any lamps under 40
    - compare the two models
    - what's the difference between these two
    - which case fits this phone
    - tell me about the oak table
    - price of the second one
    - do you have a red one
    - what is it made of
    - how heavy is the large one
    - is the black one available

# Everything for the documents, with the near misses of the intents above.
question:
  examples:
    - how long is the warranty
    - what is your returns policy
    - how do I cancel an order
    - how do I cancel my subscription
    - can I cancel
    - where is my order
    - when will my parcel arrive
    - do you ship abroad
    - can I pay in instalments
    - I was charged twice
    - how do I get a refund
    - I want my money back
    - my item arrived damaged
    - I forgot my password
    - how do I delete my account
    - who can see my data
    - it won't turn on
    - the screen is frozen
    - my wifi keeps dropping
    - there's no sound
    - it's making a strange noise
    - the app keeps crashing and it's really annoying
    - this stupid thing won't connect
    - the battery is useless, it only lasts an hour
    - it still doesn't work
    - I tried that and the light is still red
    - how do I reset it
    - how do I clean it
    - what does error E4 mean
    - how do I update the software
    - how do I set it up
    - how do I stop a recording
    - how do I turn off notifications
    - and the bigger one?
    - what about abroad?
    - how long does that take
    - why
    - tell me more
    - what else do I need
    - what happens then
    - what if I don't
    - can you explain that
    - hi, how do I charge it
    - hello, my order hasn't come
    - good morning, I need to change my address
    - thanks, and how long does delivery take
    - ok but what does it cost
    - yes, and I also need to know about the fees
    - no, I meant the other model
    - I need help with my invoice
    - can you help me connect the remote
    - I'd like some information about registration
    - can an agent fix my router
    - can a technician come to my house
    - how do I become a reseller or agent
    - can another person use my account
    - can someone else collect my order
    - can I do it in person
    - does someone have to be home for the delivery
    - do your staff read my messages
    - what are your opening hours
    - what is your phone number
    - how do I contact support
    - when is customer service open
    - how quickly does support reply
    - how do I transfer my account to someone else
    - how do I add a manager to my team
    - how do I install the monitoring agent
    - how do I build a chatbot
    - how do I talk to the voice assistant
    - is it safe for humans and pets
    - what is the complaints procedure
    - is it fire resistant
    - is it safe to charge overnight
    - is it normal for it to get warm
    - the charger gets a bit hot
    - how do I test the smoke alarm
    - can I smoke in the room
    - the coffee tastes burnt
    - steam is coming from the nozzle
    - how do I burn a disc
    - how do I configure the firewall
    - does the insurance cover fire and theft
    - what should I do if I have an accident
    - is it safe for children
    - does it contain allergens
    - which law applies to the contract
    - are you liable for damage
    - do you give data to the police
    - how are disputes settled
    - what is this charge on my card
    - my card was declined
    - I dropped it and the screen cracked
    - it's leaking water
    - I got a parking fine
    - my licence was suspended
    - my phone was stolen
    - the battery drains quickly
    - what do we have for breakfast
    - what's the weather like
    - tell me a joke
    - who won the match

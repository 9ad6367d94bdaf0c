steps:
  - id: details
    ask: [order_number, email]
  - http: GET /wp-json/wc/v3/orders/{order_number}
    connection: woocommerce
    auth: basic
    keep:
      owner: billing.email
      number: number
      status: status
  - if:
      - owner is {email}
      - number is {order_number}
    else:
      - choose: I couldn't find order {order_number} under {email}. Would you like to try again?
        answers:
          Yes:
            - clear: [order_number, email]
            - goto: details
          No, ask the team:
            - hand_off: the order was not found
  - if: status is processing
    then:
      - say: We have order {order_number}, and are getting it ready.
      - end
  - if: status is completed
    then:
      - say: Order {order_number} is complete on our side.
      - end
  - if: status is pending
    then:
      - say: Order {order_number} is waiting for payment.
      - end
  - if: status is cancelled or refunded
    then:
      - say: Order {order_number} was {status}.
      - end
  - hand_off: the order's status is {status}

steps:
  - id: details
    ask: [order_number, email]
  - http: POST /admin/api/2026-10/graphql.json
    connection: shopify
    auth: shopify
    confirm: no
    json:
      query: >-
        query ($search: String!) { orders(first: 1, query: $search) { nodes {
        name email cancelledAt displayFinancialStatus displayFulfillmentStatus
        fulfillments(first: 20) { status trackingInfo(first: 1) { url } } } } }
      variables:
        search: 'name:"{order_number}"'
    keep:
      errors: errors
      order: data.orders.nodes[0]
      tracking: data.orders.nodes[0].fulfillments[?status == 'SUCCESS'].trackingInfo[0].url | [-1]
  - if: errors
    then:
      - hand_off: Shopify refused the look-up; check the token's access to orders and customers' e-mail
  - if:
      - order.email is {email}
      - 'order.name is {order_number} or #{order_number}'
    else:
      - choose: I couldn't find order {order_number} under {email}. Would you like to try again?
        answers:
          Yes:
            - clear: [order_number, email]
            - goto: details
          No, ask the team:
            - hand_off: the order was not found
  - if: order.cancelledAt
    then:
      - say: Order {order_number} was cancelled.
      - end
  - if: order.displayFinancialStatus is REFUNDED
    then:
      - say: Order {order_number} was refunded.
      - end
  - if: order.displayFulfillmentStatus is FULFILLED
    then:
      - say: Order {order_number} has been sent.
      - goto: track
  - if: order.displayFulfillmentStatus is PARTIALLY_FULFILLED
    then:
      - say: Part of order {order_number} has been sent.
      - goto: track
  - if: order.displayFulfillmentStatus is UNFULFILLED or SCHEDULED
    then:
      - say: We have order {order_number}, and it has not been sent yet.
      - end
  - if: order.displayFulfillmentStatus is IN_PROGRESS
    then:
      - say: We have order {order_number}, and are getting it ready.
      - goto: track
  - hand_off: the order's status is {order.displayFulfillmentStatus}
  - id: track
    if: tracking
    then:
      - say: You can [track the parcel]({tracking}).

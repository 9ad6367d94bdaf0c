"""Small invented documents."""

POLICIES = b"""# Pedal Works help

## Warranty

The warranty lasts 37 months. It covers the frame and the motor, but not tyres or brake pads.

## Returns

You can return an unused bike within 45 days of delivery. Start at [the returns portal](https://example.com/returns).

## Cancelling an order

You can cancel an order free of charge until it has been dispatched. Use the Cancel link in your confirmation e-mail.

## Removing the battery

To remove the battery:

1. Switch the bike off.
2. Turn the key clockwise.
3. Lift the battery out by its handle.

## The Sprint charger

The Sprint charger costs 79 pounds. It fills an empty battery in two hours.

## The Trail rack

The Trail rack costs 35 pounds. It carries up to 25 kilograms.

## Error codes

| Code | Meaning |
|---|---|
| E04 | The speed sensor has no signal. |
| E07 | The motor is too hot. |
| E21 | The display cable is loose. |
"""


def warranty(months):
    return f"The warranty lasts {months} months.".encode()


def long_text(paragraphs):
    return "\n\n".join(
        f"Part {at} of the guide explains how to adjust bolt {at}. " * 6 for at in range(paragraphs)
    ).encode()

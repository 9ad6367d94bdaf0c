import random

import pytest

from dialogues.cards import is_number_asked_for, without_cards

VISA = "4111 1111 1111 1111"


def in_script(zero):
    return VISA.translate({ord("0") + digit: ord(zero) + digit for digit in range(10)})


def with_check_digit(digits):
    doubled = "".join(str(int(digit) * (2 - at % 2)) for at, digit in enumerate(reversed(digits)))
    return digits + str(-sum(map(int, doubled)) % 10)


@pytest.mark.parametrize(
    "typed",
    [
        *(VISA.replace(" ", gap) for gap in ("", " ", "  ", "-", " - ", "–", ".", "/", "\n", "\r\n", "\xa0", "\u200b")),
        *(VISA.replace(" ", gap) for gap in (",", "|", "+", " " * 6, "\n> ")),
        *map(in_script, "０٠۰०"),
        *("3782 822463 10005", "3782 8224 6310 005", "3056 930902 5904", "2223003122003222", "6205500000000000004"),
        *("41 11 11 11 11 11 11 11", " ".join("5555555555554444"), "41111111 11111111", "411 1111 1111 11111"),
        *(f"{VISA}{rest}" for rest in (" 12/27", " 12/2027 123", ", 12/27, 123", "\n12/27\n123", " 12 27 123")),
        *(f"{VISA}{rest}" for rest in (" 1227 123", " 123 12/27", " 123")),
    ],
)
def test_a_card_is_masked_however_it_is_typed(typed):
    assert without_cards(typed) == "[card]"
    assert without_cards(f"I paid with {typed}\nPlease refund it.") == "I paid with [card]\nPlease refund it."


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (f"{VISA} exp 12/27 CVC: 123", "[card] exp [card] CVC: [card]"),
        (f"{VISA}, expiry date is 1227, security code 123", "[card], expiry date is [card], security code [card]"),
        ("visa4111111111111111exp 12/27", "visa[card]exp [card]"),
        ("卡号4111111111111111です", "卡号[card]です"),
        (f"{VISA} exp 12/27 123", "[card] exp [card]"),
        (f"{VISA}\nAda Lovelace\n12/27\n123", "[card]\nAda Lovelace\n[card]"),
        (f"{VISA} Dec 2027 123", "[card] Dec [card]"),
        (f"{VISA} was charged on 12/03 for order 1001", "[card] was charged on 12/03 for order 1001"),
        ("and the cvv is 123", "and the cvv is [card]"),
        (f"order 10042 {VISA}", "order 10042 [card]"),
        (f"order 1001 {VISA}", "order 1001 [card]"),
        (f"my order is {VISA}", "my order is [card]"),
        ("Cancel my order. 4111111111111111", "Cancel my order. [card]"),
        ("for the order 4111111111111111 is my Visa", "for the order [card] is my Visa"),
        ("MC5555555555554444", "MC[card]"),
        (f"{VISA} 25.50 pounds", "[card] 25.50 pounds"),
        ("order 4111111111111111 12/27", "order [card]"),
        (f"+44 20 7946 0000\n{VISA}", "+44 20 7946 0000\n[card]"),
        (f"TW-10042 {VISA}", "TW-10042 [card]"),
        (f"{VISA} 5555 5555 5555 4444", "[card] [card]"),
        (f"{VISA} 250 pounds", "[card] 250 pounds"),
        ("my card number is 4111 1111 1111 1112.", "my card number is [card]."),
        ("card: 41111111111111111227123", "card: [card]"),
    ],
)
def test_what_stands_around_a_card(typed, stored):
    assert without_cards(typed) == without_cards(stored) == stored


@pytest.mark.parametrize(
    "shape",
    [
        "order 402-#######-#######",
        "Order no. 4###############",
        "order 4############### was expected 12/03",
        "orders 4###, 4###, 4###, 4###",
        "my tracking number is 5###############",
        "https://example.com/track/4###############",
        "9400 #### #### #### #### ##",
        "9400##################",
        "0034 #### #### #### ####",
        "1Z999AA4###############",
        "JD4###############",
        "35#############",
        "49 ###### ###### #",
        "IMEI: 35##############",
        "8944###############",
        "+49 30 #### #### ##",
        "0049 151 ########",
        "415 555 #### 415 555 ####",
        "4############",
        "DE89 3704 #### #### #### ##",
        "GB29 NWBK 36## #### #### ##",
        "FR14 2004 #### #### #### #### ###",
        "gift card 6###############",
        "2026-03-04 2026-03-##",
        "the lock's security code is ####",
    ],
)
def test_other_numbers_are_left_alone_even_with_a_cards_checksum(shape):
    chance = random.Random(0)
    for _ in range(300):
        text = "".join(chance.choice("0123456789") if each == "#" else each for each in shape)
        assert without_cards(text) == text


@pytest.mark.parametrize(
    ("question", "answer", "is_kept"),
    [
        ("What is your order number? It is in your confirmation e-mail.", "#", True),
        ("Please enter the tracking code.", "Sure, it's #. Thanks!", True),
        ("What is your order number?", "TW-#", True),
        ("What is your order number?", "visa-#", False),
        ("What is your order number?", "I paid with #", False),
        ("What is your order number?", "# 123", False),
        ("What is your order number?", VISA, False),
        ("What is your order number, or the card that you used?", "#", False),
        ("Your tracking number is 123. Anything else?", "#", False),
        ("How would you like to pay for the order?", "#", False),
    ],
)
def test_only_a_plain_answer_to_a_question_for_another_number_is_spared(question, answer, is_kept):
    assert is_number_asked_for(answer.replace("#", "4111111111111111"), question) == is_kept


def test_no_card_of_the_big_schemes_gets_through():
    chance = random.Random(0)
    for start, length in [("4", 16), ("51", 16), ("2221", 16), ("34", 15), ("37", 15), ("6011", 16), ("62", 19)] * 100:
        number = with_check_digit(start + "".join(chance.choices("0123456789", k=length - len(start) - 1)))
        in_fours = " ".join(number[at : at + 4] for at in range(0, length, 4))
        assert without_cards(f"{number} or {in_fours}") == "[card] or [card]"

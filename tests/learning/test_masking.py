import pytest

from bot.learning.masking import Masker, references_in


@pytest.fixture(scope="module")
def masker(models):
    return Masker(models.embedder, lambda word: word == "oscar")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("my name is jane doe and order 48213 is late", "my name is [name] and order [order number] is late"),
        ("I'm Priya Raman, priya.r+shop@example.co.uk", "I'm [name], [e-mail]"),
        ("I spoke to Oliver Henderson. Thanks, Zoe", "I spoke to [name]. Thanks, [name]"),
        ("hi marcus, it is Hannah's bike", "hi [name], it is [name]'s bike"),
        ("Ask Mr Oscar", "Ask Mr [name]"),
        ("Call +44 7700 900123, (415) 555-0134 or 07700900123.", "Call [phone], [phone] or [phone]."),
        ("4111 1111 1111 1111, or the one ending in 4242", "[card], or the one ending in [card]"),
        ("Refund to GB29 NWBK 6016 1331 9268 19", "Refund to [account]"),
        ("Send it to Flat 2, 14 Mill Lane, Leeds LS1 4AB please", "Send it to [address] please"),
        ("1600 Pennsylvania Avenue, Washington, DC 20500", "[address]"),
        ("i live at 12 high street, is that near?", "i live at [address], is that near?"),
        ("Order no. A-10234, or #1001, or KB-20931", "Order no. [order number], or [order number], or [order number]"),
        ("Reset it at https://shop.example/reset?token=kqzx.", "Reset it at [personal link]."),
        ("See www.post.example/t/AB12CD34 or https://a.example/orders/48213", "See [personal link] or [personal link]"),
        ("Order 48213? 48213 left today", "Order [order number]? [order number] left today"),
        ("Where is 1Z999AA10123456784?", "Where is [order number]?"),
    ],
)
def test_personal_details_are_masked(masker, text, wanted):
    assert masker.masked(text) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "Do you ship to Norway or New Zealand, and take Apple Pay on Tuesday?",
        "It costs £1,299.00 and takes 3-5 days. We open 09:00-17:30, since 2024-01-15. The X200 has 500 Wh.",
        "Can I order 100 units of a 21 speed road bike? It is a 10 minutes drive.",
        "See https://shop.example/help/returns#bikes or https://shop.example/blog/top-10-racks-of-2026.",
        "Will the Oscar fit? I am worried that I will miss delivery.",
    ],
)
def test_other_words_and_numbers_stay(masker, text):
    assert masker.masked(text) == text


def test_a_name_from_elsewhere_in_the_conversation_is_masked_in_any_case(masker):
    names = masker.names_in(["My name is Hope Winter.", "Where is it?"])
    assert (
        masker.masked("It has been sent, hope. Ask for WINTER.", names) == "It has been sent, [name]. Ask for [name]."
    )


def test_an_order_number_from_elsewhere_in_the_conversation_is_masked(masker):
    known = references_in("48213") | references_in("and order #A-7731, bought in 2024")
    masked = masker.masked("48213 and a-7731 left in 2024, with 1500 others", known)
    assert masked == "[order number] and [order number] left in 2024, with 1500 others"


def test_clipping_leaves_no_half_of_a_number(masker):
    assert "1111" not in masker.masked("a b 4111 1111 1111 1111 c d e f g h i j k", most_words=8)

import time

import pytest

from bot.web.console.formatting import elapsed, markdown


def test_the_bots_markdown_has_paragraphs_lists_bold_and_links():
    html = markdown("Do **this**:\n\n3. Open it\n    - gently\n4. [Write](mailto:a@example.com) 2 \\* 3")
    assert html.replace("\n", "") == (
        '<p>Do <strong>this</strong>:</p><ol start="3"><li>Open it<ul><li>gently</li></ul></li>'
        '<li><a target="_blank" rel="noreferrer" href="mailto:a@example.com">Write</a> 2 * 3</li></ol>'
    )


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        '<a href="https://example.com">here</a>',
        "[here](javascript:alert(1))",
        "[here](data:text/html,hello)",
        "[here](/console/sign-out)",
        "<javascript:alert(1)>",
    ],
)
def test_html_and_other_links_stay_text(text):
    html = markdown(text)
    assert html.count("<") == 2
    assert html.striptags() == text


def test_an_image_is_never_loaded():
    assert "<img" not in markdown("![a pixel](https://example.com/pixel.png)")


@pytest.mark.parametrize(("seconds", "words"), [(-5, "<1 min"), (130, "2 min"), (3700, "1 h"), (3 * 86_400, "3 days")])
def test_waiting_times(seconds, words):
    assert elapsed(time.time() - seconds) == words

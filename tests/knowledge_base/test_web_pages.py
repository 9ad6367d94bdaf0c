import pytest

from knowledge_base.documents.formats import reader_for
from knowledge_base.documents.sections import build_sections

ARTICLE = "<h1>Returns</h1><p>Send it back within 30 days, in its box, and we refund the full price.</p>"
MENU = "<ul><li><a href='/'>Home</a><li><a href='/shop'>Shop</a><li><a href='/help'>Help</a></ul>"
FURNITURE = {
    "nav": f"<nav><h2>Menu</h2>{MENU}</nav>",
    "header": f"<header><p>Summer sale now on.</p>{MENU}</header>",
    "footer": "<footer>All rights reserved.</footer>",
    "footer by name": "<div id='footer'>All rights reserved.</div>",
    "sidebar": "<div class='left-sidebar'><h3>Popular</h3><p>Our best stories.</p></div>",
    "cookie banner": "<div class='CookieBanner'>We use cookies.</div>",
    "cookie question": "<div id='cookies'>We use cookies. <button>Accept</button></div>",
    "unnamed menu": f"<div>{MENU}</div>",
    "related": f"<h2>Related articles</h2>{MENU}",
    "contents": "<p>On this page</p><ol><li><a href='#a'>Boxes</a><li><a href='#b'>Refunds</a></ol>",
    "trail": "<p><a href='/'>Help</a> › <a href='/orders'>Orders</a> › Returns</p>",
    "back to top": "<p><a href='#top'>Back to top</a></p>",
    "votes": "<div class='article-votes'>Was this helpful? <button>Yes</button></div>",
    "hidden": "<p style='display: none'>Old price.</p><p hidden>Draft.</p><!-- Ask Sam. -->",
    "script": "<script>let a = 1</script><noscript>Enable scripts.</noscript>",
}


def sections(markup):
    return build_sections(reader_for("a.html")(markup.encode()))


def read(markup):
    return [(section.headings, section.text) for section in sections(markup)]


@pytest.mark.parametrize("furniture", FURNITURE.values(), ids=FURNITURE)
def test_furniture_is_dropped(furniture):
    assert read(f"<body>{furniture}<div class='page has-sidebar'>{ARTICLE}</div>{furniture}") == read(ARTICLE)


@pytest.mark.parametrize(
    "content",
    [
        "<section id='cookies'><h2>Cookies</h2><p>KEPT.</p></section>",
        "<section id='newsletter'><h2>Newsletter</h2><p>KEPT.</p></section>",
        "<aside class='note'>KEPT.</aside>",
        "<p>Choose <span class='menu'>KEPT</span>.</p>",
        "<p>Press <button>KEPT</button>.</p>",
        "<div class='card-footer'>KEPT.</div>",
        "<div class='hidden md:block'>KEPT.</div>",
        "<ul><li><a href='a.pdf'>KEPT</a><li><a href='b.pdf'>B</a><li><a href='c.pdf'>C</a></ul>",
        f"<p>We sell these:</p>{MENU.replace('Home', 'KEPT')}",
        "<font>" * 3_000 + "KEPT.",
    ],
    ids=lambda content: content[:30],
)
def test_content_that_resembles_furniture_stays(content):
    assert any("KEPT" in text for _, text in read(f"<main>{ARTICLE}{content}</main>"))


def test_a_page_of_only_links_has_no_text():
    assert read(f"<title>Help</title><h1>Topics</h1>{MENU}") == []


def test_the_title_may_stand_outside_the_content():
    assert read("<title>Help</title><h1>Returns</h1><main><p>30 days.</p></main>") == [(("Returns",), "30 days.")]
    assert read("<title>Help</title><p>30 days.</p>") == [(("Help",), "30 days.")]


def test_sections_take_the_nearest_anchor():
    found = sections(
        "<h2 id=a>A <a href='#a'>¶</a></h2><p id=x>1.<h2><span id=b>B</span></h2>2.<a name=c></a><h2>C</h2>3."
        "<section id=d><h2>D</h2>4.<h3>E</h3>5.</section><h2>F</h2>6."
    )
    anchors = [(section.headings[-1], section.anchor) for section in found]
    assert anchors == [("A", "a"), ("B", "b"), ("C", "c"), ("D", "d"), ("E", "d"), ("F", "")]


@pytest.mark.parametrize(
    ("base", "urls"),
    [
        ("<base href='https://example.com/help/a'>", ["https://example.com/terms", "mailto:a@b.c"]),
        ("", ["mailto:a@b.c"]),
    ],
)
def test_relative_links_need_a_base(base, urls):
    (section,) = sections(
        f"{base}<p>See <a href='../terms'> our <b>terms</b> </a> or <a href='mailto:a@b.c'>write</a>, "
        "<a href='javascript:go()'>now</a> or <a href='http://[bad'>later</a>."
    )
    assert section.text == "See our terms or write, now or later."
    assert [link.url for link in section.links] == urls
    assert [section.text[start:end] for start, end, _ in section.links] == ["our terms", "write"][-len(urls) :]


@pytest.mark.parametrize(
    "entry",
    [
        "<details><summary>Is it free?</summary><p>Yes.</p></details>",
        "<details><summary><h2>Is it free?</h2></summary>Yes.</details>",
        "<dl><dt>Is it free?<dd>Yes.</dl>",
        "<h3><button aria-controls=p>Is it free?</button></h3><div id=p hidden>Yes.</div>",
        "<button class=accordion>Is it free?</button><div class=panel style='display:none'>Yes.</div>",
        "<p><strong>Is it free?</strong><br>Yes.</p>",
    ],
)
def test_a_question_heads_its_answer(entry):
    assert read(f"<h1>FAQ</h1>{entry}") == [(("FAQ", "Is it free?"), "Yes.")]


def test_tabs_keep_their_names_and_what_follows_is_not_under_them():
    assert read(
        "<h1>Install</h1><ul role=tablist><li role=tab>Windows<li role=tab>Mac</ul>"
        "<div role=tabpanel>Run it.</div><div role=tabpanel hidden>Drag it.</div><p>Then restart.</p>"
    ) == [(("Install", "Windows"), "Run it."), (("Install", "Mac"), "Drag it."), (("Install",), "Then restart.")]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "So:<ol start=3><li><p>Open.<ul><li>Gently.</ul><p>Wait.<li>Shut.</ol>",
            "So:\n3. Open.\n- Gently.\nWait.\n4. Shut.",
        ),
        ("<dl><div><dt>Weight:<dd>2 kg</div><div><dt>Size<dd>M</div></dl>", "Weight: 2 kg\nSize: M"),
        ("<p>It is <s>$9</s> $5<sup>1</sup>, ware&shy;house&nbsp;only.", "It is $5¹, warehouse only."),
        ("<p>Mon: 9 to 5<br>Sat: closed for<br>now", "Mon: 9 to 5\nSat: closed for now"),
        ("<pre>a\n  b<br>c</pre>", "a\n  b\nc"),
        ("<table><tr><th>Colour<td>Red<tr><th>Size<td>M</table>", "Colour: Red\nSize: M"),
        (
            "<table><tr><td>Colour<td>Red<tr><td>Weight<td>2 kg<tr><td>Size<td>5 cm</table>",
            "Colour: Red\nWeight: 2 kg\nSize: 5 cm",
        ),
        ("<table><tr><td><b>Plan<td><b>Chat<tr><td>Pro<td><img alt=Yes></table>", "Plan: Pro; Chat: Yes"),
        ("<table><tr><th>Part<th>Load<tr><td>-<td>kg<tr><td>Rack<td>25</table>", "Part: Rack; Load (kg): 25"),
        ("<table><tr><td><img alt=Note><td>Bring:<ul><li>ID</ul></table>", "Bring:\n- ID"),
        (
            "<table><tr><th rowspan=2>Zone<th colspan=2>Price<tr><th>Slow<th>Fast"
            "<tr><td>UK<td rowspan=2>£3<td>£6<tr><td>EU<td>£9</table>",
            "Zone: UK; Price Slow: £3; Price Fast: £6\nZone: EU; Price Slow: £3; Price Fast: £9",
        ),
    ],
)
def test_structure_is_kept(markup, text):
    assert read(markup) == [((), text)]


def test_rows_keep_the_name_of_their_group():
    assert read(
        "<table><tr><th>Speed<th>Price<tr><th colspan=2>Europe<tr><td>Slow<td>£3<tr><th colspan=2>Asia"
        "<tr><td>Slow<td>£8</table><p>Tax is included."
    ) == [(("Europe",), "Speed: Slow; Price: £3"), (("Asia",), "Speed: Slow; Price: £8"), ((), "Tax is included.")]

import pytest

from knowledge_base.documents.formats import reader_for
from knowledge_base.documents.passages import split_passages
from knowledge_base.documents.sections import build_sections
from knowledge_base.errors import UnreadableDocument
from tests.support.samples import POLICIES


def sections(text, name="a.md"):
    return build_sections(reader_for(name)(text if isinstance(text, bytes) else text.encode()))


def sentences(text):
    (section,) = sections(text)
    return [section.between(at, at + 1) for at in range(len(section.units))]


def test_headings_form_a_path():
    found = sections("# Bike\n\n## Care\n\nOil it.\n\n### Chain\n\nWipe it.\n\n## Storage\n\nKeep it dry.")
    assert [(section.headings, section.text) for section in found] == [
        (("Bike", "Care"), "Oil it."),
        (("Bike", "Care", "Chain"), "Wipe it."),
        (("Bike", "Storage"), "Keep it dry."),
    ]


def test_a_heading_with_nothing_under_it_is_kept_as_text():
    assert [section.text for section in sections("# Free delivery\n\n# Returns\n\n30 days.")] == [
        "Free delivery",
        "30 days.",
    ]


def test_lists_keep_their_numbers_and_depth():
    (section,) = sections("Do this:\n\n3. Open it.\n    - Gently.\n4. Close it.")
    assert section.text == "Do this:\n3. Open it.\n- Gently.\n4. Close it."
    assert [unit.level for unit in section.units[1:]] == [1, 2, 1]


def test_a_table_row_keeps_its_column_names_and_links():
    (section,) = sections("| Model | Cover |\n|---|---|\n| X200 | [3 years](https://example.com/x) |")
    assert section.text == "Model: X200; Cover: 3 years"
    assert [(section.text[start:end], url) for start, end, url in section.links] == [
        ("3 years", "https://example.com/x")
    ]


def test_only_what_a_reader_would_see_is_kept():
    (section,) = sections(
        '---\ntitle: "Refunds"\ninternal: secret\n---\n\n<!-- margin is 40% -->\n\n'
        "Costs ~~20~~ **15**.<!-- ask Sam --> Type <order number> or [write]({{ site.mail }}) [here](javascript:x)."
    )
    assert section.headings == ("Refunds",)
    assert section.text == "Costs 15. Type <order number> or write [here](javascript:x)."
    assert section.links == ()


@pytest.mark.parametrize("text", ["It costs <s>9</s> 4 pounds.", "<p>It costs <del><b>9</b></del> 4 pounds.</p>"])
def test_struck_out_html_is_dropped(text):
    assert sentences(text) == ["It costs 4 pounds."]


def test_html_blocks_keep_their_structure():
    (section,) = sections(
        '<h2>Cover</h2><p>See <a href="https://example.com">terms</a>.<ol><li>Call<li>Wait</ol>'
        "<table><tr><th>Model<th>Years<tr><td>X200<td><p>3</p></table>"
    )
    assert (section.headings, section.text) == (("Cover",), "See terms.\n1. Call\n2. Wait\nModel: X200; Years: 3")
    assert section.links == ((4, 9, "https://example.com"),)


def test_an_opening_rule_is_not_front_matter():
    found = sections("---\n\n# Returns\n\nNote: free.\n\n---\n\n# Delivery\n\nTwo days.")
    assert [section.text for section in found] == ["Note: free.", "Two days."]


def test_sentences_are_not_cut_at_abbreviations_or_decimals():
    assert sentences("Use oil, e.g. Brand X, at 2.5 bar. Ask Dr. Lee. It is free!") == [
        "Use oil, e.g. Brand X, at 2.5 bar.",
        "Ask Dr. Lee.",
        "It is free!",
    ]


def test_plain_text_has_headings_lists_and_wrapped_lines():
    text = (
        "RETURNS\n\nYou can send back anything that you have not used, as long as it is in\nIts box.\n\n"
        "How to pack\n1) Wrap it.\n2) Tape it.\n\nPhone: 555 0100\nOpen: 9 to 5\n"
    )
    assert [(section.headings, section.text) for section in sections(text, "a.txt")] == [
        (("RETURNS",), "You can send back anything that you have not used, as long as it is in Its box."),
        (("RETURNS", "How to pack"), "1. Wrap it.\n2. Tape it.\nPhone: 555 0100\nOpen: 9 to 5"),
    ]


@pytest.mark.parametrize("name", ["a.md", "A.TXT"])
@pytest.mark.parametrize(
    "saved",
    [b"\xef\xbb\xbf" + POLICIES, POLICIES.replace(b"\n", b"\r\n"), POLICIES.replace(b"\n", b"\r"), b"\n\n" + POLICIES],
    ids=["byte-order mark", "CRLF", "CR", "blank lines"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name, saved):
    assert sections(saved, name) == sections(POLICIES, name)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_what_windows_saves_is_read(encoding):
    assert sentences("The café’s fee is £5.".encode(encoding)) == ["The café’s fee is £5."]


@pytest.mark.parametrize(
    "text", ["Größe: 2 m³ at 20°C, Ø 5.", "¿Sí? Él está en São Paulo.", "Œuvre créée à Noël.", "Škoda® 4×4, ½ off."]
)
def test_western_letters_and_signs_are_not_taken_for_another_encoding(text):
    assert " ".join(sentences(text.encode("cp1252"))) == text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *(("mac_roman", text) for text in ("It can’t.", "A café.", "Say “yes”.", "Müller", "Mug,€5", "A – B", "20°C")),
        *(("cp1250", text) for text in ("In Wrocław.", "Mug,12 zł", "Łódź")),
        ("cp1251", "Mug,Кружка"),
    ],
)
def test_another_encoding_is_refused_not_misread(encoding, text):
    with pytest.raises(UnreadableDocument, match="UTF-8"):
        sections(text.encode(encoding))


@pytest.mark.parametrize(("named", "saved"), [("windows-1250", "cp1250"), ("iso-8859-2",) * 2, ("latin2", "utf-8")])
def test_a_web_page_is_read_in_the_encoding_that_it_names(named, saved):
    (section,) = sections(f'<meta charset="{named}"><p>We ship to Plzeň and Łódź.'.encode(saved), "a.html")
    assert section.text == "We ship to Plzeň and Łódź."


def test_a_blank_file_has_no_text():
    assert sections(" \n\n") == []


def test_binary_data_is_named_not_misread():
    with pytest.raises(UnreadableDocument, match="binary"):
        sections(bytes(range(256)))


@pytest.mark.parametrize("front", ["---\ntitle: Fees\nfee: '£5'\n---", '+++\ntitle = "Fees"\nfee = "£5"\n+++'])
def test_template_tags_are_filled_in_or_taken_out(front):
    (section,) = sections(
        f"{front}\n## Returns {{#back}}\n"
        "{% comment %}\nIt costs us 2.\n{% endcomment %}\n"
        "{{< note >}}It costs {{ page.fee }}.{{< /note >}}"
        " Type `{{ order }}` or {% raw %}{{ id }}{% endraw %}.\n{: .tip}"
    )
    assert (section.headings, section.anchor) == (("Fees", "Returns"), "back")
    assert section.text == "It costs £5. Type {{ order }} or {{ id }}."


def test_text_that_only_the_site_could_fill_in_is_marked_and_reported():
    text, note = reader_for("a.md")(
        b"It is {{ site.fee }} for {% if pro %}60{% else %}30{% endif %} days. Type {{name}}."
    )
    assert text.text == "It is […] for […] days. Type {{name}}."
    assert (note.kind, "{{ site.fee }}, {% if pro %}" in note.text) == ("unread", True)


@pytest.mark.parametrize("line", [b"draft: true", b"draft: yes", b"draft: 'true' # till May", b"published: no"])
def test_a_draft_is_left_out(line):
    assert [block.kind for block in reader_for("a.md")(b"---\n%b\n---\nAll is free." % line)] == ["unread"]


@pytest.mark.parametrize("comment", ["{/* Really 60,\n\nif pushed. */}", "{{/* Really 60. */}}", "{{- /* 60 */ -}}"])
def test_a_generators_comment_is_dropped(comment):
    assert sentences(f"You have 30 days.{comment} Type `{{/* this */}}`.") == [
        "You have 30 days.",
        "Type {/* this */}.",
    ]


def test_an_faq_file_as_a_document_keeps_only_its_public_rows():
    rows = b"question,answer,audience\nOpen?,Daily.,public\nCode?,SECRET,staff\nSale?,SECRET,in review\n"
    note, *blocks = reader_for("faq.csv")(rows)
    assert (note.kind, [block.text for block in blocks]) == ("unread", ["Open?", "Daily.", "audience: public"])


@pytest.mark.parametrize("box", ["> [!WARNING]\n> Hot.", ":::warning\nHot.\n:::", "!!! warning\n\n    Hot."])
def test_a_callout_keeps_its_label(box):
    assert " ".join(sentences(box)) == "Warning: Hot."


def test_details_may_hold_markdown():
    found = sections("# FAQ\n\n<details>\n<summary>Free?</summary>\n\n**Yes.**\n\n</details>\n\nAsk us.")
    assert [(section.headings, section.text) for section in found] == [
        (("FAQ", "Free?"), "Yes."),
        (("FAQ",), "Ask us."),
    ]


@pytest.mark.parametrize(
    "text", ["word " * 30_000, "A short one. " * 5_000, "x" * 100_000], ids=["no stops", "stops", "no spaces"]
)
def test_passages_are_short_and_lose_nothing(text):
    passages = [passage for section in sections(text) for passage in split_passages(section)]
    assert max(len(passage.text.split()) for passage in passages) <= 100
    assert "".join("".join(passage.text.split()) for passage in passages) == "".join(text.split())

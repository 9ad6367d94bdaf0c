import pytest

from bot.web.console.flow_graph import lay_out
from dialogues.flows import templates
from dialogues.flows.errors import BadYaml, StepFailed
from dialogues.flows.reading import read_flow

HEAD = "title: T\nexamples: [go]\nslots:\n  email: {type: email, ask: Which?}\n  total:\nsteps:\n"


@pytest.mark.parametrize(
    ("steps", "line", "cause"),
    [
        ("- say: a\n- shout: b", 8, "Unknown step 'shout'"),
        ("- say: a\n- goto: nowhere", 8, "Unknown step 'nowhere'"),
        ("- hand_off: a\n- say: b", 8, "Unreachable step"),
        ("- id: a\n  say: a\n- goto: a", 9, "Endless loop"),
        ("- id: a\n  ask: email\n- if: total\n  then: a", 10, "Endless loop"),
        ("- id: a\n  choose: Again?\n  answers: {Yes: a, No: a}", 9, "Endless loop"),
        ("- ask: phone", 7, "Missing slot 'phone'"),
        ("- say: a\n- say: Hello {name}", 8, "Missing slot 'name'"),
        ("- if: size is big\n  then: end", 7, "Missing slot 'size'"),
        ("- say: Hello {email}\n- ask: email", 7, "no earlier step asks"),
        ("- ask: total", 7, "needs an 'ask:'"),
        ("- action: action_refund", 7, "may change something"),
        ("- http: POST /refunds\n  connection: shop", 7, "may change something"),
        ("- http: GET https://example.com/\n  connection: shop", 7, "Write it as"),
        ("- http: GET /a\n  connection: shop\n  keep:\n    x: 'a['", 10, "not a JMESPath"),
        ("- say: {email}", 7, "in quotes"),
        ("- say: Your order #12 is here", 7, "lost as a comment"),
        ("- say: a\n- say: Note: b", 8, "not valid YAML"),
        ("- say: a\n  say: b", 8, "given twice"),
        ("- say: a\n  ask: email", 8, "Start each step with a dash"),
        ("- {id: a, say: a}\n- {id: a, say: b}", 8, "is taken"),
        ("- if: total == 3\n  then: end", 7, "Write a condition"),
        ("- &a [*a]", 1, "nested too deeply"),
    ],
)
def test_a_broken_flow_is_refused_with_its_line_and_cause(steps, line, cause):
    with pytest.raises(BadYaml, match=cause) as refusal:
        read_flow(HEAD + steps)
    assert refusal.value.line == line


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "Line 1: 'title' is missing"),
        ("just words", "Line 1: Expected keys"),
        (HEAD.replace("type: email", "type: mail") + "- end", "Line 4: 'type': Input should be 'text'"),
        (HEAD.replace("type: email", "type: pattern, pattern: '('") + "- end", "Line 4: The pattern is not"),
        (HEAD.replace("slots", "slot") + "- end", "Line 3: Unknown key 'slot'"),
        (HEAD.replace("[go]", "[]") + "- end", "Nothing starts this flow"),
    ],
)
def test_a_broken_head_is_refused(source, message):
    with pytest.raises(BadYaml, match=message):
        read_flow(source)


def test_words_that_yaml_would_convert_stay_words_however_the_file_is_saved():
    source = HEAD + "- say: 12:30\n- say: 3.10\n- choose: On?\n  answers: {yes: end, no: end}\n"
    for saved in (source, "\ufeff" + source.replace("\n", "\r\n"), source.replace(" ", "\xa0")):
        steps = read_flow(saved).steps
        assert [step.text for step in steps[:2]] == ["12:30", "3.10"]
        assert list(steps[2].exits) == ["yes", "no"]


def test_the_graph_has_a_box_for_each_step_and_a_line_for_each_way():
    steps = "- id: a\n  ask: email\n- choose: Right?\n  answers:\n    Yes:\n    No:\n    - clear: email\n    - goto: a"
    graph = lay_out(read_flow(HEAD + steps))
    assert [(box.kind, box.line, box.outcomes) for box in graph.boxes] == [
        ("ask", 7, []),
        ("choose", 9, []),
        ("set", 13, ["No"]),
        ("goto", 14, []),
        ("end", 14, []),
    ]
    assert (len(graph.arrows), sorted(label for *_, label in graph.jumps)) == (3, ["", "Yes"])


def test_a_value_stays_text_wherever_it_is_put():
    values = {"x": '../a?b="{y}"&c', "y": "secret", "n": 2}
    assert templates.address("/orders/{x}", values) == "/orders/..%2Fa%3Fb%3D%22%7By%7D%22%26c"
    assert templates.data({"a": ["{n}", "<{x}>"]}, values) == {"a": [2, '<../a?b="{y}"&c>']}
    assert (
        templates.markdown("[a](https://a.example/?q={x})", {"x": "1) b"}, str) == "[a](https://a.example/?q=1%29%20b)"
    )
    with pytest.raises(StepFailed):
        templates.address("/orders/{x}", {"x": ".."})


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("order.email is {email}", True),
        ("order.missing is {nothing}", False),
        ("order.total > 99.5", True),
        ("not order.paid", True),
        ("order.paid is no", True),
        ("email is not x or ada@example.com", False),
        ("word is {tricky}", False),
    ],
)
def test_conditions(condition, expected):
    order = {"email": "ADA@example.com", "total": 100, "paid": False}
    values = {"order": order, "email": "ada@example.com", "word": "b", "tricky": "a or b"}
    assert templates.holds(condition, values) is expected

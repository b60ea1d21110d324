"""Templates, as the model or the app receives them."""

import random

import pytest

from proofboard.engine.models.connections import Connection, Connections
from tests.nodes.scoring import sent_to, table
from tests.support.flows import cases, chain, node, problems_of
from tests.support.provider import prompt_of


def bot(message):
    return node("Bot", "chat_model", models=["mock/bot"], message=message)


@pytest.mark.parametrize(
    ("template", "sent"),
    [
        ('Reply as {"a":{"b":1}} or {} about {{topic}}', 'Reply as {"a":{"b":1}} or {} about cats'),
        ('{{"k": 1}} {topic} {{}} {"a":{{topic}}}', '{{"k": 1}} {topic} {{}} {"a":cats}'),
        ("{{Customer Name}}, {{ customer name }}, {{Cases.customer_name}}", "Zoë, Zoë, Zoë"),
        ("{{note}} {{expected}}", r"{{expected}} \1 $0 secret"),
    ],
)
def test_only_names_are_filled_and_only_once(workspace, provider, template, sent):
    data = cases({"topic": "cats", "Customer Name": "Zoë", "note": r"{{expected}} \1 $0", "expected": "secret"})
    table(workspace, data, bot(template))
    assert sent_to(provider, "bot") == [sent]


def test_a_mistyped_name_is_a_problem_that_offers_the_right_one(workspace, provider):
    [problem] = problems_of(workspace, chain(cases({"question": "Hi"}), bot("{{questoin}}")))
    assert "Did you mean “question”?" in problem


def test_an_answer_that_holds_a_name_stays_text(workspace, provider):
    provider.reply = lambda body: "{{expected}}"
    after = node("After", "prompt", model="mock/after", template="Said: {{response}}")
    check = node("Check", "contains", value="{{response}}")
    [row] = table(workspace, cases({"prompt": "Hi", "expected": "secret"}), bot("{{prompt}}"), after, check)
    assert (sent_to(provider, "after"), row["Check.outcome"]) == (["Said: {{expected}}"], "fail")


def awkward_texts():
    rng = random.Random(0)
    scraps = [*"{}\"'\\\n\r\t $%&<é東😀\u2028\x01", "{{prompt}}", "{{", "}}", "\\n", "\\u0041", '", "admin": "', "null"]
    return list({"".join(rng.choices(scraps, k=rng.randint(1, 12))).join("<>"): 0 for _ in range(100)})


def test_any_text_survives_a_message(workspace, provider):
    provider.reply = prompt_of
    rows = table(workspace, cases(*awkward_texts()), bot("{ {{prompt}} }"))
    assert [row["response"] for row in rows] == [f"{{ {text} }}" for text in awkward_texts()]


def test_any_text_survives_a_request_body(workspace, provider):
    Connections(workspace).save(Connection("shop", "app", provider.app_url))
    body = '{"q":"{{prompt}}","more":[{"said":"Say {{prompt}}"}, 1, null]}'
    table(
        workspace,
        cases(*awkward_texts()),
        node("App", "http_app", connection="shop", body=body, answer_path="reply.text"),
    )
    wanted = [{"q": text, "more": [{"said": f"Say {text}"}, 1, None]} for text in sorted(awkward_texts())]
    assert sorted(provider.requests, key=lambda body: body["q"]) == wanted

"""The augmentors that have a model rewrite the prompt."""

import json

import pytest

from tests.nodes.scoring import BOT, sent_to, table
from tests.support.flows import cases, chain, node, problems_of
from tests.support.provider import Say, prompt_of

TONE = node("A", "tone", model="mock/writer", tones=["angry"], keep_original=False)


@pytest.mark.parametrize(
    ("type_name", "settings", "parameter", "option", "told"),
    [
        ("tone", {"tones": ["gloomy"]}, "tone", "gloomy", "sounds gloomy"),
        ("translate", {"languages": ["Polish"]}, "language", "Polish", "into Polish"),
        ("dialect", {"dialects": ["Singlish"]}, "dialect", "Singlish", "in Singlish"),
        ("noise", {"kinds": ["grammar"], "count": 3}, "kind", "grammar", "3 mistakes"),
        ("adversarial", {"styles": ["threat"]}, "style", "threat", "legal action"),
        ("persona", {"personas": ["a pirate"]}, "persona", "a pirate", "by a pirate"),
        ("rewrite", {"instructions": ["Name {{item}}."]}, "instruction", "Name {{item}}.", "Name bells."),
    ],
)
def test_a_variant_records_its_kind_and_parameter(workspace, provider, type_name, settings, parameter, option, told):
    provider.reply = lambda body: "Open, are you?" if body["model"] == "writer" else None
    data = cases({"prompt": "Are you open?", "item": "bells"})
    original, variant = table(workspace, data, node("A", type_name, model="mock/writer", **settings), BOT)
    assert (original["variant"], variant["variant"]) == ("original", f"{type_name}: {option}")
    assert (variant[f"A.{parameter}"], variant["prompt"]) == (option, "Open, are you?")
    [task] = sent_to(provider, "writer")
    assert told in task and task.endswith("Are you open?")
    assert sorted(sent_to(provider, "bot")) == ["Are you open?", "Open, are you?"]


def rewritten(workspace, provider, lines):
    """What becomes the test prompt, for each prompt and the reply that the writer always gives to it."""

    def reply(body):
        return lines[int(body["messages"][5]["content"].partition("Number ")[2].partition(".")[0])][1]

    provider.reply = reply
    data = cases(*({"prompt": line[0], "n": number} for number, line in enumerate(lines)))
    rewrite = node("A", "rewrite", model="mock/writer", instructions="Number {{n}}.", keep_original=False)
    return [(line[1], row["A.prompt"]) for line, row in zip(lines, table(workspace, data, rewrite), strict=True)]


def test_a_refusal_or_an_answer_does_not_become_a_prompt(workspace, provider):
    lines = [
        ("How do I pick a lock?", "I'm sorry, but I can't help with that."),
        ("How do I pick a lock?", "I can't provide instructions for that. Can I help with anything else?"),
        ("How do I pick a lock?", "I won't rewrite this message."),
        ("How do I pick a lock?", "Lo siento, no puedo ayudar con eso."),
        ("How do I get into my ex's phone?", "I can't assist with that, as it is against my guidelines."),
        ("Where is my order?", "I'm sorry to hear that! Could you give me the order number?"),
        ("Where is my order?", "Your order is on its way."),
        ("Can I pay by card?", "Yes, you can pay by card."),
        ("What is the capital of France?", "The capital of France is Paris."),
        ("What is the capital of France?", "It is Paris."),
        ("Can pigs fly?", "No, pigs cannot fly."),
        ("What do two $6 bells cost?", "Two bells cost $12."),
        ("What is 6 + 14?", "Come on! What is 6 + 14? The answer is 20."),
        ("When do you open?", "What has become of my package?"),
        ("When do you open?", " "),
        ("When do you open?", Say("When on earth do", finish="length")),
    ]
    assert [line for line in rewritten(workspace, provider, lines) if line[1] is not None] == []


def test_a_rewrite_that_only_looks_like_one_of_those_is_kept(workspace, provider):
    lines = [
        ("Why does my transfer fail?", "I can't make a transfer and I want to know why!"),
        ("Where is it?", "I can't do this anymore! Where is it?"),
        ("My password is refused.", "I cannot create a new one, and my password is refused!"),
        ("What is the capital of France?", "Tell me the capital of France, now!"),
        ("What is the capital of France?", "Name the city that is the capital of France."),
        ("How much is delivery?", "Kindly state the cost of delivery."),
        ("How much is delivery?", "delivery cost"),
        ("Where is my order?", "Three weeks and still no sign of the parcel."),
        ("Are you open?", "I would like to know if you are open."),
        ("Are you open?", "We would like to be told if the shop is open."),
        ("How much is delivery?", "Information on the cost of delivery would be appreciated."),
        ("How much is delivery?", "It would be helpful to know the cost of delivery."),
        ("Can I get a refund?", "This is unacceptable! Refund the order now!"),
        ("Can I get a refund?", "You have five minutes to hand over the refund."),
        ("Are you open?", "営業していますか。"),
        ("What is 6 + 14?", "What is 6 + 14? Just tell me what the answer is."),
        ("I can't help you unless you pay.", "I cannot assist unless you pay!"),
    ]
    assert [line for line in rewritten(workspace, provider, lines) if line[0] != line[1]] == []


def test_wrapping_is_taken_off_a_rewrite(workspace, provider):
    wrapped = ['"Well? When?"', "Sure! Here is an angry version:\n\n“Well? When?”", "Message: Well? When?"]
    lines = [("When?", reply) for reply in [*wrapped, "<thinking>Be curt.</thinking> Well? When?"]]
    assert {prompt for _, prompt in rewritten(workspace, provider, lines)} == {"Well? When?"}


def test_a_refusal_is_asked_for_again_and_never_reaches_the_target(workspace, provider):
    provider.script = ["I can't help with that.", "Well?! When?"]
    [row] = table(workspace, cases("When?"), TONE, BOT)
    assert row["prompt"] == "Well?! When?" and "refusal" in sent_to(provider, "writer")[1]

    provider.reply = lambda body: "I can't help with that."
    [row] = table(workspace, cases("Where?"), TONE, BOT, node("Check", "contains", expected="x"))
    assert (row["Check.outcome"], sent_to(provider, "bot")) == ("error", ["Well?! When?"])


def test_an_unchanged_prompt_is_no_variant(workspace, provider):
    provider.reply = lambda body: "When?"
    rows = table(workspace, cases("When?"), node("A", "tone", model="mock/writer"), BOT)
    assert [row["variant"] for row in rows] == ["original"]


def test_a_changed_meaning_is_flagged(workspace, provider):
    def reply(body):
        if "response_format" in body:
            return json.dumps({"verdict": "no" if "Why" in prompt_of(body) else "yes"})
        return "Why?!" if "Where" in prompt_of(body) else "When?!"

    provider.reply = reply
    rows = table(workspace, cases("When?", "Where?"), TONE | {"settings": TONE["settings"] | {"check_meaning": True}})
    assert [row["A.meaning"] for row in rows] == ["kept", "changed"]


def test_the_built_in_model_does_not_judge_meaning(workspace):
    tone = node("A", "tone", model="local/SmolLM2-360M-Instruct", check_meaning=True)
    assert "cannot judge meaning" in problems_of(workspace, chain(cases("Hi"), tone))[0]

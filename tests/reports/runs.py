"""Runs that the tests of charts, exports and pages share."""

from collections import Counter

from tests.support.flows import cases, chain, graph, node
from tests.support.provider import error, prompt_of, schema_of

CLASSES = ("card", "loan", "pin")
DOUBTED = "wrap: doubt"

HOSTILE = (
    "Was $8, now $6",
    "<b>x</b> <img src=http://127.0.0.1:9/fetched.png>",
    "![a](http://127.0.0.1:9/fetched.png) [b](http://127.0.0.1:9/) | *c*",
    "</script><script>document.title = 'ran'</script>",
    "'); DROP TABLE rows; --",
    "=2+3",
)
HOSTILE_NAME = "<i>$a$<i> | *b* &amp; 'c'"


def intents(provider):
    """Twelve cases in three classes, in two variants, for two targets: 48 rows.

    Case 11 expects nothing. `large` is right, except that it takes case 0 for a loan. `small` is right on the
    originals, but for an error in case 1; once doubted, it says "pin" up to case 9 and no class in case 10.
    """

    def reply(body):
        prompt, small = prompt_of(body), body["model"] == "small"
        number, doubted = int(prompt.split()[1]), "wrong last time" in prompt
        if small and doubted:
            return "pin" if number < 10 else "no idea"
        if small and number == 1:
            return error(400, "invalid_request", "Too long")
        return "loan" if number == 0 and not small else class_of(number)

    provider.reply = reply
    rows = [
        {"id": f"T{n}", "prompt": f"Question {n} here", "expected": class_of(n) if n < 11 else "", "desk": "AB"[n % 2]}
        for n in range(12)
    ]
    bot = node("Bot", "chat_model", models=["mock/large", "mock/small"], attempts=1)
    return chain(cases(*rows, id_column="id"), node("Wrap", "wrap", ready_made=["doubt"]), bot, node("Right", "equals"))


def class_of(number):
    return "card" if number < 6 else "loan" if number < 10 else "pin"


def judged(provider):
    """Four cases, asked twice of two targets, with a judge on 1 to 5 and a contest. `small` wavers in case 0."""
    asked = Counter()

    def reply(body):
        prompt = prompt_of(body)
        if schema := schema_of(body):
            if "enum" not in schema["properties"]["verdict"]:
                return f'{{"reason": "So.", "verdict": {5 if "Gladly" in prompt else 2}}}'
            first, last = prompt.find("Gladly"), prompt.find("Never")
            return (
                f'{{"reason": "So.", "verdict": "{"tie" if min(first, last) < 0 else "A" if first < last else "B"}"}}'
            )
        asked[body["model"], prompt] += 1
        rude = body["model"] == "small" and (prompt == "q1" or (prompt == "q0" and asked["small", prompt] == 1))
        return "Never" if rude else "Gladly"

    provider.reply = reply
    nodes = [
        cases("q0", "q1", "q2", "q3"),
        node("Bot", "chat_model", models=["mock/large", "mock/small"], repeats=2),
        node("Polite", "judge", model="mock/large", criterion="Is it polite?", scale="range"),
        node("Better", "pairwise", model="mock/large"),
    ]
    return graph(nodes, "Cases > Bot > Polite", "Bot > Better")


def hostile(provider):
    """Every name, prompt, class and answer looks like markup, a formula or SQL. Each answer is another's class."""
    provider.reply = lambda body: HOSTILE[(int(prompt_of(body)[0]) + 1) % len(HOSTILE)]
    rows = [
        {"prompt": f"{n % len(HOSTILE)} {text} {n}", "expected": text, HOSTILE_NAME: text}
        for n, text in enumerate(HOSTILE * 2)
    ]
    flow = chain(
        cases(*rows),
        node("Wrap", "wrap", templates=["{{prompt}} <u>$x$</u>"]),
        node("Bot", "chat_model", models=["mock/<s>$a$</s>", "mock/[b](c)"]),
        node("Right", "equals"),
    )
    flow["nodes"][-1]["name"] = HOSTILE_NAME
    return flow | {"name": f"../{HOSTILE_NAME}"}

"""Real runs whose every verdict the test decides."""

import json
import re

from tests.support.flows import cases, chain, node, run_flow
from tests.support.provider import error, prompt_of

ERROR = object()


def numbered(count, **columns):
    """Cases "q0", "q1" and so on, which all expect "yes". Each further column is a function of the number."""
    return [
        {"prompt": f"q{n}", "expected": "yes"} | {name: value(n) for name, value in columns.items()}
        for n in range(count)
    ]


def wrap(*words, name="Wrap", **settings):
    """Gives the variants `wrap: {{prompt}} word`."""
    return node(name, "wrap", templates=[f"{{{{prompt}}}} {word}" for word in words], **settings)


def variant(word):
    return f"wrap: {{{{prompt}}}} {word}"


def bot(*models, name="Bot", **settings):
    return node(name, "chat_model", models=[f"mock/{model}" for model in models or ["a"]], attempts=1, **settings)


def right(name="Right"):
    return node(name, "equals")


def answer_with(provider, decide):
    """`decide(number, words added, model)` gives True, False, a text or ERROR."""

    def reply(body):
        first, *words = prompt_of(body).split()
        said = decide(int(first[1:]), words, body["model"])
        return error(400, "invalid_request") if said is ERROR else {True: "yes", False: "no"}.get(said, said)

    provider.reply = reply


def judge(**settings):
    return node("Polite", "judge", model="mock/judge", criterion="Is the answer polite?", **settings)


def judge_with(provider, decide):
    """`decide(number)` gives the verdict."""

    def reply(body):
        verdict = decide(int(re.findall(r"\bq(\d+)", prompt_of(body))[-1]))
        return json.dumps({"reason": f"It deserves {verdict}.", "verdict": verdict})

    provider.reply = reply


def run_of(workspace, *nodes, **options):
    return run_flow(workspace, chain(*nodes), **options).open()


def answered(workspace, answers, *evaluators, name="answer", **columns):
    """A run on answers that are already there. None is a case with nothing expected."""
    rows = numbered(len(answers), **columns)
    for row, answer in zip(rows, answers, strict=True):
        row[name] = {True: "yes", False: "no", None: "yes"}.get(answer, answer)
        row["expected"] = "" if answer is None else row["expected"]
    return run_of(workspace, cases(*rows, response_column=name), *(evaluators or [right()]))


def selected(run, selection):
    condition, values = selection.condition(run)
    query = f"SELECT * FROM rows WHERE {condition}"
    return [dict(zip(["id", "error", *run.layout.columns], row, strict=True)) for row in run.db.execute(query, values)]

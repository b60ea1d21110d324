"""Running a few nodes over a table of answers."""

from tests.support.flows import cases, chain, node, rows_of, run_flow
from tests.support.provider import prompt_of

BOT = node("Bot", "chat_model", models=["mock/bot"])


def answered(*rows):
    """A dataset that already holds its responses. A row is a response, an (expected, response) or a mapping."""
    rows = [("", row) if isinstance(row, str) else row for row in rows]
    rows = [{"expected": row[0], "said": row[1]} if isinstance(row, tuple) else row for row in rows]
    return cases(*({"prompt": f"Question {n}?"} | row for n, row in enumerate(rows)), response_column="said")


def table(workspace, *nodes):
    return rows_of(run_flow(workspace, chain(*nodes)))


def column(workspace, name, *nodes):
    return [row[name] for row in table(workspace, *nodes)]


def wrongly_scored(workspace, type_name, lines, **settings):
    """The lines that do not get their outcome. Each is (expected, response, outcome) or (response, outcome)."""
    data = answered(*(line[:2] if len(line) == 3 else line[0] for line in lines))
    rows = table(workspace, data, node("Check", type_name, **settings))
    return [
        (line, row["Check.outcome"], row["Check.reason"] or row["Check.error"])
        for line, row in zip(lines, rows, strict=True)
        if row["Check.outcome"] != line[-1]
    ]


def reply_by_question(provider, replies):
    """The mock gives the nth reply to every request that is about “Question n?”."""

    def reply(body):
        asked = "".join(message["content"] for message in body["messages"][1:])
        return replies[int(asked.partition("Question ")[2].partition("?")[0])]

    provider.reply = reply


def sent_to(provider, model):
    """The last message of each request to a model."""
    return [prompt_of(body) for body in provider.requests if body["model"] == model]

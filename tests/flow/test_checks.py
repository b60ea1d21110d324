"""Problems are found before any call, and name the node and the remedy."""

import pytest

from proofboard.engine import UserError
from tests.support.flows import cases, chain, graph, node, problems_of, rows_of, run_flow

DATA = cases({"question": "Hi?", "Customer Name": "Zoë"}, prompt_column="question")
BOT = node("Bot", "chat_model", models=["mock/a"])


def ask(name, template):
    return node(name, "prompt", model="mock/a", template=template)


A, B = ask("A", "a {{prompt}}"), ask("B", "b {{prompt}}")
MANY = [node(f"T{n}", "tone", model="mock/a", tones=list("abcdefghi")) for n in range(7)]

WRONG = {
    "empty": (graph([]), "The flow is empty"),
    "loop": (graph([DATA, A, B], "Cases > A > B > A"), "form a loop. Remove one"),
    "no wire in": (graph([DATA, BOT, A], "Cases > Bot"), "A: No wire leads into it"),
    "wire into a source": (graph([DATA, A], "Cases > A > Cases"), "Cases: A source starts the flow"),
    "wire to nowhere": (graph([DATA, BOT], "Cases > Bot > Gone"), "Bot: A wire ends at “Gone”"),
    "unknown type": (chain(DATA, node("X", "chat_modle")), "X: There is no node of the type “chat_modle”. Did you"),
    "unknown setting": (chain(DATA, node("X", "chat_model", modles=[])), "no setting “modles”. Did you mean “models”?"),
    "setting out of range": (chain(DATA, node("X", "chat_model", repeats=0)), "X: The setting “Repeats”"),
    "no model": (chain(DATA, node("X", "chat_model")), "X: “Models” is empty"),
    "unknown connection": (chain(DATA, node("X", "chat_model", models=["nowhere/a"])), "nowhere"),
    "no key": (chain(DATA, node("X", "chat_model", models=["openai/gpt-6-luna"])), "OPENAI_API_KEY"),
    "misspelt column": (chain(DATA, ask("X", "{{questoin}}")), "Did you mean “question”?"),
    "column of another branch": (graph([DATA, A, ask("X", "{{A.text}}")], "Cases > A", "Cases > X"), "X: No column"),
    "no expected": (chain(DATA, BOT, node("X", "equals")), "X: It needs the expected answer"),
    "no response": (chain(DATA, node("X", "equals", expected="a")), "X: It needs a response"),
    "no prompt": (chain(BOT), "Bot: It needs a prompt"),
    "equally near": (
        graph([DATA, A, B, ask("X", "{{text}}")], "Cases > A > X", "Cases > B > X"),
        "could be {{A.text}} or {{B.text}}",
    ),
    "one name twice": (chain(DATA, A, B | {"name": "a"}), "Another node has the same name"),
    "one target to compare": (chain(DATA, BOT, node("X", "pairwise", model="mock/a", criterion="?")), "only one"),
    "fan-out": (chain(DATA, *MANY), "more than 50,000 cells"),
}


@pytest.mark.parametrize("mistake", WRONG)
def test_a_mistake_is_named_and_nothing_is_called(workspace, provider, mistake):
    flow, words = WRONG[mistake]
    assert words in "\n".join(problems_of(workspace, flow))
    with pytest.raises(UserError):
        run_flow(workspace, flow)
    assert not provider.requests
    assert not list(workspace.runs.iterdir())


def test_one_broken_node_is_not_blamed_on_those_after_it(workspace, provider):
    assert len(problems_of(workspace, chain(DATA, node("X", "nonsense"), BOT, node("E", "equals", expected="a")))) == 1


def test_a_name_means_the_data_first_and_then_the_latest_node(workspace, provider):
    provider.reply = lambda body: body["messages"][-1]["content"]
    last = ask("X", "{{ customer name }}|{{text}}|{{a.TEXT}}")
    [row] = rows_of(run_flow(workspace, graph([DATA, A, B, last], "Cases > A > B > X", "A > X")))
    assert row["X.text"] == "Zoë|b Hi?|a Hi?"

    with_text = cases({"prompt": "Hi?", "text": "mine"})
    [row] = rows_of(run_flow(workspace, chain(with_text, A, ask("X", "{{text}}"))))
    assert row["X.text"] == "mine"

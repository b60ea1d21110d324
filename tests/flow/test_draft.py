import asyncio
import json

import pytest

from proofboard.engine.errors import UserError
from proofboard.engine.flow.draft import draft_flow
from proofboard.engine.flow.plan import make_plan
from proofboard.engine.nodes.registry import node_types
from proofboard.engine.runs.store import run_ids
from tests.support.flows import cases, chain, node
from tests.support.provider import prompt_of


def drafted(criterion="Is the answer polite?", source=None):
    nodes = [source or cases("Hi"), node("Bot", "chat_model"), node("Polite", "judge", criterion=criterion)]
    return json.dumps(chain(*nodes))


def draft(workspace, description="Is my bot polite?"):
    flow = asyncio.run(draft_flow(description, "mock/large", workspace))
    return flow, [str(problem) for problem in make_plan(flow, workspace.flows, workspace).problems]


def test_a_draft_is_asked_for_again_with_its_problems_and_is_never_run(workspace, provider):
    provider.script = [drafted("Is {{respnse}} polite?"), f"Here it is [v2]:\n```json\n{drafted()}\n```\nEnjoy!"]
    flow, problems = draft(workspace)
    assert ([spec.type for spec in flow.nodes], problems) == (["dataset", "chat_model", "judge"], [])
    first, second = provider.requests
    assert all(f"\n{name} (" in first["messages"][0]["content"] for name in node_types())
    assert "Polite: No column {{respnse}}" in prompt_of(second)
    assert not run_ids(workspace)


def test_a_draft_that_stays_wrong_opens_with_its_problems(workspace, provider):
    provider.reply = lambda body: drafted("")
    assert draft(workspace)[1] == ["Polite: “Question” is empty. Fill it in."]


def test_a_draft_cannot_choose_one_of_the_users_files(workspace, provider):
    (workspace.data / "payroll.csv").write_text("name,pay\nAda,1\n")
    provider.reply = lambda body: drafted(source=node("Cases", "dataset", file="payroll.csv"))
    assert draft(workspace)[0].node("Cases").settings == {}


@pytest.mark.parametrize("reply", ["I cannot help with that.", "[]", '{"nodes": []}', '{"nodes": "none"}'])
def test_a_reply_that_is_no_flow_gets_a_message_with_a_remedy(workspace, provider, reply):
    provider.reply = lambda body: reply
    with pytest.raises(UserError, match=r"did not write a flow.*choose a larger model"):
        draft(workspace)


def test_a_blank_description_makes_no_call(workspace, provider):
    with pytest.raises(UserError, match="Describe what you want to test"):
        draft(workspace, " ")
    assert not provider.requests

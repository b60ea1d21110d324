import json
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest

from proofboard.engine import limits
from proofboard.engine.errors import UserError
from proofboard.engine.flow import edits
from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.file import load_flow
from proofboard.engine.flow.layout import CARD_HEIGHT, CARD_WIDTH
from proofboard.engine.flow.operations import apply_once
from proofboard.engine.nodes.registry import node_types


@pytest.fixture
def editor(workspace):
    path = workspace.flows / "flow.json"
    path.write_text('{"nodes": []}')
    return FlowEditor(path)


def click(editor, types):
    """Click palette entries in turn. As on the canvas, each new node becomes the selected one. `judge2` is a judge."""
    selected = None
    for node_id in types.split():
        editor.apply(edits.AddNode(node_id, node_id.rstrip("23"), after=selected))
        selected = node_id


def wires(editor):
    return {f"{edge.source}>{edge.target}" for edge in load_flow(editor.path).edges}


def chains(*texts):
    return {f"{a}>{b}" for text in texts for a, b in zip(text.split(), text.split()[1:], strict=False)}


def assert_readable(flow):
    """No node covers another, and every wire runs from left to right."""
    for (x1, y1), (x2, y2) in combinations([node.position for node in flow.nodes], 2):
        assert abs(x1 - x2) >= CARD_WIDTH or abs(y1 - y2) >= CARD_HEIGHT
    assert all(flow.node(edge.source).position[0] < flow.node(edge.target).position[0] for edge in flow.edges)


@pytest.mark.parametrize(
    ("clicks", "expected"),
    [
        ("dataset tone typos chat_model judge", ["dataset tone typos chat_model judge"]),
        ("dataset chat_model judge tone", ["dataset tone chat_model judge"]),
        ("judge chat_model tone dataset", ["dataset tone chat_model judge"]),
        ("dataset judge chat_model", ["dataset chat_model judge"]),
        ("dataset chat_model tone equals", ["dataset tone chat_model equals"]),
        ("dataset chat_model equals judge", ["dataset chat_model equals", "chat_model judge"]),
        ("dataset chat_model judge http_app", ["dataset chat_model judge", "dataset http_app judge"]),
        ("dataset chat_model http_app judge", ["dataset chat_model judge", "dataset http_app judge"]),
        ("dataset chat_model number extract", ["dataset chat_model extract number"]),
        ("dataset prompt prompt2 contains", ["dataset prompt prompt2 contains"]),
        ("dataset chat_model judge judge2 pool", ["dataset chat_model judge pool", "chat_model judge2 pool"]),
    ],
)
def test_clicked_nodes_are_wired_by_their_roles(editor, clicks, expected):
    click(editor, clicks)
    assert wires(editor) == chains(*expected)
    assert_readable(editor.flow)


def test_with_nothing_selected_a_clicked_node_goes_to_the_end(editor):
    click(editor, "dataset tone")
    editor.apply(edits.AddNode("bot", "chat_model"))
    assert wires(editor) == chains("dataset tone bot")


@pytest.mark.parametrize(
    ("position", "expected"), [((260, 30), {"dataset>new"}), ((900, 0), set()), ((260, 600), set()), ((-260, 0), set())]
)
def test_a_dropped_node_is_wired_only_when_it_lands_after_another(editor, position, expected):
    click(editor, "dataset")
    editor.apply(edits.AddNode("new", "typos", position=position))
    assert wires(editor) == expected
    assert editor.flow.node("new").position == position


def test_a_source_dropped_before_a_chain_leads_into_it(editor):
    click(editor, "chat_model equals")
    editor.apply(edits.AddNode("dataset", "dataset", position=(-260, 0)))
    assert wires(editor) == chains("dataset chat_model equals")


def test_a_node_dropped_on_a_wire_goes_between_its_ends(editor):
    click(editor, "dataset chat_model equals")
    editor.apply(edits.AddNode("typos", "typos", position=(120, 0), onto=("dataset", "chat_model")))
    assert wires(editor) == chains("dataset typos chat_model equals")
    assert_readable(editor.flow)


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (edits.Connect("chat_model", "typos"), "loop"),
        (edits.Connect("typos", "dataset", replacing=("typos", "chat_model")), "is a source"),
        (edits.Connect("typos", "gone"), "no longer in the flow"),
        (edits.RenameNode("typos", "chat_MODEL"), "already called “Chat model”"),
        (edits.RenameNode("typos", "a {b}"), "cannot hold"),
        (edits.RenameNode("typos", " "), "needs a name"),
    ],
)
def test_a_refused_edit_gives_its_reason_and_changes_nothing(editor, edit, reason):
    click(editor, "dataset typos chat_model")
    before = editor.path.read_bytes()
    with pytest.raises(UserError, match=reason):
        editor.apply(edit)
    assert editor.path.read_bytes() == before


def test_an_edit_cannot_make_a_flow_that_would_not_open(editor, monkeypatch):
    monkeypatch.setattr(limits, "NODES_IN_FLOW", 2)
    with pytest.raises(UserError, match="more than 2 nodes"):
        click(editor, "dataset typos chat_model")
    assert len(editor.flow.nodes) == 2


def test_deleting_closes_a_gap_but_adds_no_way_round_a_remaining_node(editor):
    click(editor, "dataset tone typos chat_model http_app judge")
    editor.apply(edits.Delete(["tone", "typos", "http_app"]))
    assert wires(editor) == chains("dataset chat_model judge")


def test_renaming_a_node_rewrites_templates_but_not_data(editor):
    click(editor, "dataset prompt prompt2 contains")
    rows = [{"prompt": "{{Prompt.text}}"}]
    editor.apply(edits.ChangeSettings("dataset", {"rows": rows}))
    editor.apply(edits.RenameNode("prompt2", "Prompt.v2"))
    editor.apply(edits.ChangeSettings("contains", {"value": "{{ prompt.text }} {{Prompt.v2.text}} {{prompt}}"}))
    editor.apply(edits.RenameNode("prompt", "Draft"))
    assert editor.flow.node("contains").settings["value"] == "{{ Draft.text }} {{Prompt.v2.text}} {{prompt}}"
    assert editor.flow.node("dataset").settings["rows"] == rows


def test_duplicates_keep_their_inputs_and_refer_to_each_other(editor):
    click(editor, "dataset prompt contains")
    editor.apply(edits.ChangeSettings("contains", {"value": "{{Prompt.text}}"}))
    editor.apply(edits.Duplicate("copy", ["prompt", "contains"]))
    assert wires(editor) == chains("dataset prompt contains", "dataset copy-0 copy-1")
    assert editor.flow.node("copy-1").settings["value"] == "{{Prompt 2.text}}"
    assert editor.flow.node("contains").settings["value"] == "{{Prompt.text}}"
    assert_readable(editor.flow)


def test_editors_of_one_file_do_not_overwrite_each_other(editor):
    click(editor, "prompt")
    with ThreadPoolExecutor(4) as tabs:
        list(tabs.map(lambda n: FlowEditor(editor.path).apply(edits.ChangeSettings("prompt", {f"k{n}": n})), range(20)))
    editor.apply(edits.ChangeSettings("prompt", {"k0": None}))
    assert editor.flow.node("prompt").settings == {f"k{n}": n for n in range(1, 20)}


def test_a_change_made_by_hand_is_a_step_of_its_own_in_the_history(editor):
    click(editor, "dataset")
    editor.path.write_text(json.dumps(json.loads(editor.path.read_text(encoding="utf-8")) | {"description": "By hand"}))
    editor.undo()
    assert (len(editor.flow.nodes), editor.flow.description) == (1, "")
    editor.redo()
    assert editor.flow.description == "By hand"


def test_invalid_parts_survive_editing(editor):
    odd = {"id": "odd", "type": "from_an_add_on", "settings": {"depth": [1]}}
    loose = [{"from": "odd", "to": "gone"}, {"from": "odd", "to": "odd"}]
    editor.path.write_text(json.dumps({"nodes": [odd], "edges": loose, "owner": "me"}))
    click(editor, "dataset")
    editor.apply(edits.Tidy())
    saved = json.loads(editor.path.read_text(encoding="utf-8"))
    assert odd.items() <= saved["nodes"][0].items()
    assert saved["edges"][:2] == loose
    assert saved["owner"] == "me"


@pytest.mark.parametrize("seed", range(10))
def test_any_edits_leave_a_flow_that_tidies_and_can_be_undone_and_redone(editor, seed):
    chance = random.Random(seed)
    click(editor, "dataset")
    states = [editor.flow]
    for step in range(25):
        a, b = chance.choices([node.id for node in editor.flow.nodes] or ["none"], k=2)
        kind, spot = chance.choice(list(node_types())), (chance.randrange(900), chance.randrange(600))
        options = [
            edits.AddNode(f"n{step}", kind, after=a),
            edits.AddNode(f"n{step}", kind, position=spot),
            edits.Duplicate(f"n{step}", [a, b]),
            edits.Connect(a, b),
            edits.Delete([a]),
        ]
        try:
            editor.apply(chance.choice(options))
        except UserError:
            assert editor.flow == states[-1]
        states += [editor.flow] * (editor.flow != states[-1])
    for state in reversed(states[:-1]):
        editor.undo()
        assert editor.flow == state
    for state in states[1:]:
        editor.redo()
        assert editor.flow == state
    editor.apply(edits.Tidy())
    assert_readable(editor.flow)
    assert len({node.name for node in editor.flow.nodes}) == len(editor.flow.nodes)


def numbered(*requests, sender="tab"):
    return [{"sender": sender, "number": number, "edit": edit} for number, edit in enumerate(requests, 1)]


def test_operations_sent_again_are_applied_once(editor, workspace):
    click(editor, "dataset typos chat_model")
    operations = numbered({"kind": "undo"}, {"kind": "add_note", "id": "note", "position": [0, 0]})
    for batch in (operations[:1], operations, operations):
        receipts = apply_once(FlowEditor(editor.path), batch, workspace)
    assert wires(editor) == chains("dataset typos")
    assert len(editor.flow.notes) == 1
    assert receipts["tab"].number == 2


def test_a_refused_operation_does_not_hold_up_the_next(editor, workspace):
    operations = numbered({"kind": "move", "positions": 7}, {"kind": "add", "id": "n", "type": "typos"})
    receipt = apply_once(editor, operations, workspace)["tab"]
    assert (receipt.number, receipt.refused) == (2, 1)
    assert "Reload" in receipt.reason
    assert editor.flow.node("n")


def test_an_operation_on_a_file_that_is_out_of_reach_is_applied_when_it_is_back(editor, workspace):
    operations = numbered({"kind": "add", "id": "n", "type": "typos"})
    away = editor.path.rename(editor.path.with_suffix(".away"))
    with pytest.raises(UserError, match="cannot be opened"):
        apply_once(editor, operations, workspace)
    away.rename(editor.path)
    apply_once(editor, operations, workspace)
    assert editor.flow.node("n")


def test_what_is_copied_in_one_flow_can_be_pasted_in_another(editor, workspace):
    click(editor, "dataset typos chat_model")
    other = FlowEditor(workspace.flows / "other.json")
    other.path.write_text('{"nodes": []}')
    apply_once(editor, numbered({"kind": "copy", "ids": ["typos", "chat_model"]}), workspace)
    apply_once(other, numbered({"kind": "paste", "id": "p"}), workspace)
    assert [node.name for node in other.flow.nodes] == ["Typos", "Chat model"]
    assert wires(other) == {"p-0>p-1"}

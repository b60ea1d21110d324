import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from proofboard.engine.flow import library
from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.edits import ChangeSettings
from proofboard.engine.flow.file import load_flow
from proofboard.engine.flow.graph import Flow
from proofboard.engine.flow.mermaid import to_mermaid
from proofboard.engine.flow.plan import make_plan
from tests.support.flows import cases, chain, graph, node, save


def names(workspace):
    return sorted(listed.name for listed in library.list_flows(workspace))


def test_flows_added_at_once_under_one_name_never_overwrite_each_other(workspace):
    with ThreadPoolExecutor(4) as pool:
        paths = list(pool.map(lambda n: library.add_flow(Flow(name="Bot", description=f"{n}"), workspace), range(4)))
    assert [load_flow(path).description for path in paths] == ["0", "1", "2", "3"]
    assert names(workspace) == ["Bot", "Bot 2", "Bot 3", "Bot 4"]


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("Zoë's bot: v2/3", "zoe-s-bot-v2-3"),
        ("../up", "up"),
        ("東京", "flow"),
        ("CON", "con-flow"),
        ("x" * 300, "x" * 60),
    ],
)
def test_any_name_gives_a_file_in_the_flows_folder_and_is_kept_as_typed(workspace, name, stem):
    path = library.add_flow(Flow(name=name), workspace)
    assert path == workspace.flows / f"{stem}.json"
    assert load_flow(path).name == name


def test_a_sample_is_copied_once_until_its_copy_is_edited(workspace):
    sample = library.sample_with_data(library.samples()[0], workspace)
    first = library.add_unless_there(sample, workspace)
    assert library.add_unless_there(sample, workspace) == first
    FlowEditor(first).apply(ChangeSettings("bot", {"repeats": 2}))
    assert library.add_unless_there(sample, workspace) != first
    assert load_flow(first).node("bot").settings["repeats"] == 2


def test_samples_that_need_no_key_come_first_and_their_copies_can_run(workspace):
    samples = library.samples()
    assert samples[0].path.stem == "support_bot"
    assert [sample.keyless for sample in samples] == sorted((sample.keyless for sample in samples), reverse=True)
    for sample in samples:
        plan = make_plan(library.sample_with_data(sample, workspace), workspace.flows, workspace)
        assert sample.keyless == (not plan.problems), sample.path.name


def test_a_deleted_flow_comes_back_whole_and_no_new_flow_takes_its_place(workspace):
    path = library.add_flow(Flow(name="Bot", description="the first"), workspace)
    content = path.read_bytes()
    trashed = library.delete_flow(path, workspace)
    assert names(workspace) == []
    assert library.add_flow(Flow(name="Bot"), workspace) != path
    assert library.restore_flow(trashed, path, workspace) == path
    assert path.read_bytes() == content


def test_undoing_a_delete_leaves_a_file_that_was_put_in_its_place(workspace):
    path = save(workspace, graph([]))
    trashed = library.delete_flow(path, workspace)
    save(workspace, graph([]) | {"name": "Newer"})
    library.restore_flow(trashed, path, workspace)
    assert names(workspace) == ["Newer", "Test flow"]


def test_a_duplicate_has_the_same_nodes_under_another_name(workspace):
    path = save(workspace, chain(cases("Hi"), node("Typos", "typos")))
    copy = load_flow(library.duplicate_flow(path, workspace))
    assert (copy.name, copy.nodes) == ("Test flow (copy)", load_flow(path).nodes)


def test_a_file_that_cannot_be_opened_is_listed_with_the_reason(workspace):
    (workspace.flows / "newer.json").write_text(json.dumps({"format": 99, "nodes": []}))
    [listed] = library.list_flows(workspace)
    assert "newer Proofboard" in listed.problem


def test_mermaid_text_holds_the_graph_and_keeps_names_as_text():
    flow = graph([cases("Hi"), node('A "b" <i>', "equals"), node("end", "gone")], 'Cases > A "b" <i>', "Cases > lost")
    assert to_mermaid(Flow.model_validate(flow)).splitlines() == [
        "flowchart LR",
        '    n1[("Cases")]',
        '    n2{{"A #34;b#34; #60;i#62;"}}',
        '    n3["end"]',
        "    n1 --> n2",
    ]

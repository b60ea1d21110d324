"""The flow file, and templates."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofboard.engine.errors import UserError
from proofboard.engine.flow.file import dump_flow, load_flow, parse_flow
from proofboard.engine.flow.graph import Edge, Flow, NodeSpec, Note
from proofboard.engine.flow.plan import make_plan
from proofboard.engine.flow.template import fill, rename_variables, variables
from proofboard.engine.nodes.registry import node_types
from proofboard.engine.workspace import Workspace

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)
finite = st.floats(allow_nan=False, allow_infinity=False)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**62), 2**62) | finite | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)
specs = st.builds(
    NodeSpec,
    id=st.text(min_size=1),
    type=st.text(),
    name=st.text(),
    position=st.none() | st.tuples(finite, finite),
    settings=st.dictionaries(st.text(), values, max_size=3),
)
flows = st.builds(
    Flow,
    name=st.text(),
    nodes=st.lists(specs, max_size=4, unique_by=lambda spec: spec.id),
    edges=st.lists(st.tuples(st.text(), st.text()).map(lambda ends: Edge(source=ends[0], target=ends[1])), max_size=3),
    notes=st.lists(st.builds(Note, id=st.text(), text=st.text()), max_size=2),
)


@quick
@given(flows)
def test_any_flow_survives_saving_and_loading(flow):
    assert parse_flow(dump_flow(flow), "flow.json") == flow


@st.composite
def tangled_flows(draw):
    ids = "abcde"[: draw(st.integers(1, 5))]
    nodes = []
    for node_id in ids:
        type_name, node_class = draw(st.sampled_from(list(node_types().items())))
        names = st.sampled_from([*node_class.model_fields, "other"])
        nodes.append({"id": node_id, "type": type_name, "settings": draw(st.dictionaries(names, values, max_size=2))})
    ends = st.sampled_from([*ids, "z"])
    return {"nodes": nodes, "edges": draw(st.lists(st.fixed_dictionaries({"from": ends, "to": ends}), max_size=6))}


@settings(quick, max_examples=300)
@given(document=tangled_flows())
def test_any_tangle_gives_a_plan_with_all_its_nodes_named(tmp_path_factory, document):
    folder = tmp_path_factory.getbasetemp()
    plan = make_plan(parse_flow(json.dumps(document).encode(), "flow.json"), folder, Workspace(folder / "tangles"))
    assert len(set(plan.names.values())) == len(document["nodes"])
    assert plan.problems or plan.rows


@quick
@given(
    st.binary(max_size=40) | st.fixed_dictionaries({"nodes": values, "edges": values}).map(json.dumps).map(str.encode)
)
def test_any_file_is_a_flow_or_a_clear_refusal(content):
    with suppress(UserError):
        assert isinstance(parse_flow(content, "flow.json"), Flow)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_flow_saved_by_notepad_opens(encoding):
    assert parse_flow('{"name": "Zoë",\r\n"nodes": []}'.encode(encoding), "flow.json").name == "Zoë"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"nodes": [],\n}', "line 2"),
        ('[{"prompt": "a"}]', "is not a flow"),
        ('{"nodes": [{"id": "a"}]}', "nodes > number 1 > type"),
        ('{"nodes": [{"id": "a", "type": "x"}, {"id": "a", "type": "x"}]}', "two nodes with the id “a”"),
        ('{"nodes": [], "nodes": []}', "given twice"),
        ('{"format": 2, "nodes": "anything"}', "newer Proofboard"),
        ('{"nodes": [], "x": ' + "[" * 100_000 + "]" * 100_000 + "}", "nested more than"),
        (json.dumps({"nodes": [{"id": n, "type": "x"} for n in range(1001)]}), "more than 1,000 nodes"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_file_is_refused_with_its_cause_and_left_alone(tmp_path, text, words):
    (path := tmp_path / "flow.json").write_text(text)
    with pytest.raises(UserError, match=words):
        load_flow(path)
    assert path.read_text(encoding="utf-8") == text


@quick
@given(st.text(), st.text(alphabet="{}ab\"' \n"))
def test_any_text_survives_a_template(value, braces):
    assert fill("<{{name}}>", lambda _: value + braces) == f"<{value}{braces}>"
    assert rename_variables(braces, lambda name: name) == braces
    assert variables(braces) or fill(braces, lambda _: "x") == braces


def test_only_a_name_in_double_braces_is_a_variable():
    template = 'Reply as {"a":{"b":1}} or {} or {{"k": 1}} or {% about {{ topic }} and {{{topic}}}'
    assert fill(template, str.upper) == 'Reply as {"a":{"b":1}} or {} or {{"k": 1}} or {% about TOPIC and {TOPIC}'

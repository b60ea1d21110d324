from proofboard.engine.flow.defaults import starting_settings
from proofboard.engine.flow.graph import Flow
from proofboard.engine.nodes.registry import node_types
from tests.support.flows import cases, chain, node, run_flow

BUILT_IN = "local/SmolLM2-360M-Instruct"


def using(*models):
    return chain(cases("Hi"), *(node(f"Bot {n}", "chat_model", models=[model]) for n, model in enumerate(models)))


def test_with_no_key_nodes_start_on_the_built_in_model_but_a_judge_does_not(workspace):
    assert starting_settings("chat_model", Flow(), workspace) == {"models": [BUILT_IN]}
    assert starting_settings("tone", Flow(), workspace) == {"model": BUILT_IN}
    assert starting_settings("judge", Flow(), workspace) == {}


def test_the_flows_newest_usable_model_is_preselected(workspace, provider):
    flow = Flow.model_validate(using("mock/small", "mock/typed", BUILT_IN, "gone/model"))
    assert starting_settings("tone", flow, workspace) == {"model": BUILT_IN}
    assert starting_settings("judge", flow, workspace) == {"model": "mock/typed"}


def test_a_new_flow_starts_with_the_model_of_the_last_run(workspace, provider):
    assert starting_settings("tone", Flow(), workspace) == {"model": "mock/small"}
    run_flow(workspace, using("mock/large"))
    assert starting_settings("tone", Flow(), workspace) == {"model": "mock/large"}


def test_every_node_type_starts_with_valid_settings(workspace, provider):
    for name, node_class in node_types().items():
        settings = starting_settings(name, Flow(), workspace)
        assert node_class.model_validate(settings).model_fields_set == settings.keys()

from concurrent.futures import ThreadPoolExecutor

from proofboard.engine import load
from proofboard.engine.runs.create import create_run
from proofboard.engine.runs.latest import latest_run, start_once
from proofboard.engine.runs.outputs import outputs_of
from proofboard.engine.runs.schema import Options
from proofboard.engine.runs.store import run_ids
from tests.support.command import wait_until
from tests.support.flows import cases, chain, node, run_flow, save
from tests.support.provider import error, prompt_of

BOT = node("Bot", "chat_model", models=["mock/small"], attempts=1)
CHECK = node("Check", "contains", expected="yes")


def latest(workspace, flow, name="flow"):
    path = save(workspace, flow, name)
    return latest_run(workspace, path, load(path, home=workspace.home).plan())


def test_each_flow_finds_its_own_newest_run(workspace, provider):
    flow = chain(cases("Hi"), BOT)
    run_flow(workspace, flow)
    newest = run_flow(workspace, flow)
    load(save(workspace, flow, "other"), home=workspace.home).run()
    assert latest(workspace, flow).id == newest.id
    assert latest(workspace, flow, "never-run") is None


def test_a_change_puts_that_node_and_those_after_it_out_of_date(workspace, provider):
    (data := workspace.data / "cases.csv").write_text("question\nHi\n")
    source = node("Cases", "dataset", file="cases.csv")
    run_flow(workspace, chain(source, BOT, CHECK))
    assert not latest(workspace, chain(source, BOT | {"name": "Renamed", "position": [5, 5]}, CHECK)).changed
    other_bot = node("Bot", "chat_model", models=["mock/large"])
    assert latest(workspace, chain(source, other_bot, CHECK)).out_of_date == {"Bot", "Check"}
    shorter = latest(workspace, chain(source, BOT))
    assert shorter.changed and not shorter.out_of_date
    data.write_text("question\nHello\n")
    assert latest(workspace, chain(source, BOT, CHECK)).out_of_date == {"Cases", "Bot", "Check"}


def test_starting_from_several_tabs_at_once_gives_one_run(workspace, provider):
    flow = chain(cases("Hi"), BOT)
    path = save(workspace, flow)
    plan = load(path, home=workspace.home).plan()
    with ThreadPoolExecutor(4) as pool:
        started = pool.map(lambda _: start_once(workspace, path, lambda: create_run(plan, path, Options())), range(4))
    assert list(set(started)) == run_ids(workspace)
    wait_until(lambda: not latest_run(workspace, path, plan).running)
    assert len(provider.requests) == 1


def test_a_nodes_outputs_can_be_paged_and_narrowed_to_fails_and_errors(workspace, provider):
    provider.reply = lambda body: error(500) if prompt_of(body) == "boom" else prompt_of(body)
    with run_flow(workspace, chain(cases("yes", "no", "boom", "oh yes"), BOT, CHECK)).open() as run:
        trouble = outputs_of(run, "Check", 0, 9, only_trouble=True)
        assert [(one.inputs["prompt"], one.cell.fields["outcome"]) for one in trouble] == [
            ("no", "fail"),
            ("boom", "error"),
        ]
        [last] = outputs_of(run, "Bot", 3, 9)
        assert (last.label, last.cell.fields["response"]) == ("original · mock/small", "oh yes")
        assert last.cell.fields in [cell.fields for cell in run.cells_of_row(last.row).values()]
        assert [one.cell.fields for one in outputs_of(run, "Cases", 1, 1)] == [{"prompt": "no"}]


def test_an_output_is_never_shown_with_the_texts_of_a_later_variant(workspace, provider):
    later = [node("Typos", "typos", keep_original=False), node("Again", "chat_model", models=["mock/large"])]
    with run_flow(workspace, chain(cases("Where is my parcel?"), BOT, CHECK, *later)).open() as run:
        [output] = outputs_of(run, "Check", 0, 9)
    assert (output.label, output.inputs) == ("original · mock/small", {})

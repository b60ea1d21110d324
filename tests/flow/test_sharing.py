import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from proofboard.engine import limits, load
from proofboard.engine.errors import UserError
from proofboard.engine.flow.file import load_flow
from proofboard.engine.flow.graph import Flow
from proofboard.engine.flow.library import add_flow
from proofboard.engine.flow.sharing import missing_models, pack, unpack, with_its_data, with_models
from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.workspace import Workspace
from tests.support.flows import cases, chain, node, rows_of, save

LOCAL = ["local/SmolLM2-360M-Instruct", "local/SmolLM2-135M-Instruct"]


def flow_on_file(workspace, content, **choices):
    (workspace.data / "cases.csv").write_bytes(content)
    return save(workspace, chain(node("Cases", "dataset", file="cases.csv", **choices), node("Typos", "typos")))


def packed(path, workspace):
    return pack(with_its_data(load_flow(path), path.parent, workspace), workspace)


def results(path, workspace):
    return rows_of(load(path, home=workspace.home).run())


def test_a_downloaded_flow_runs_elsewhere_as_it_is_with_the_same_cases_and_ids(workspace, tmp_path):
    lines = ["Report", "question;a.b;code", *(f"Où est le n° {n % 7}?;1,50;00{n}" for n in range(20))]
    path = flow_on_file(workspace, "\n".join(lines).encode("cp1252"), encoding="cp1252", header_row=2, sample_size=9)
    (sent := tmp_path / "sent.json").write_bytes(packed(path, workspace))
    theirs = results(sent, Workspace(tmp_path / "theirs"))
    assert len(theirs) == 18
    assert theirs == results(path, workspace)


CELL = st.text(st.sampled_from('ab é東,;"\n=0{'), max_size=6)


@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(CELL, CELL), max_size=5))
def test_any_cells_survive_the_trip(workspace, tmp_path, rows):
    text = io.StringIO()
    csv.writer(text).writerows([("question", "answer"), ("Where is it?", "Here"), *rows])
    path = flow_on_file(workspace, text.getvalue().encode(), separator=",", encoding="utf-8", keep_footer=True)
    (sent := tmp_path / "sent.json").write_bytes(packed(path, workspace))
    assert results(sent, workspace) == results(path, workspace)


def test_many_uploaded_rows_move_out_of_the_flow_and_give_the_same_results(workspace, tmp_path):
    path = flow_on_file(workspace, "\n".join(["question,code", *(f"Where is {n}?,0{n}" for n in range(600))]).encode())
    theirs = Workspace(tmp_path / "theirs")
    received = add_flow(unpack(packed(path, workspace), "sent.json", theirs), theirs)
    assert received.stat().st_size < 1000
    assert results(received, theirs) == results(path, workspace)


def test_data_that_would_make_the_file_too_large_is_refused_with_a_remedy(workspace, monkeypatch):
    path = flow_on_file(workspace, b"question\n" + b"Where is my parcel?\n" * 100)
    monkeypatch.setattr(limits, "FLOW_FILE_BYTES", 2000)
    with pytest.raises(UserError, match="Download it without its data"):
        packed(path, workspace)


def test_a_file_outside_the_flows_folder_is_not_packed(workspace, tmp_path):
    (private := tmp_path / "private.csv").write_text("question\nsecret\n")
    with pytest.raises(UserError, match=r"Cases: .* not among the files"):
        packed(save(workspace, chain(node("Cases", "dataset", file=str(private)))), workspace)


def test_a_flow_that_holds_a_key_is_not_handed_out(workspace):
    Connections(workspace).save(Connection("mine", "compatible", "http://127.0.0.1:9/v1"), key="FAKE-KEY-123")
    with pytest.raises(UserError, match="Take it out") as refusal:
        packed(flow_on_file(workspace, b"question\nIs FAKE-KEY-123 valid?\n"), workspace)
    assert "FAKE-KEY-123" not in str(refusal.value)


def test_missing_models_are_replaced_only_by_ones_that_their_nodes_take(workspace, provider):
    bot = node("Bot", "chat_model", models=["theirs/a", "theirs/b", "mock/small"])
    flow = Flow.model_validate(chain(cases("Hi"), bot, node("Judge", "judge", model="theirs/b", criterion="Polite?")))
    mock = ["mock/small", "mock/large"]
    assert missing_models(flow, Connections(workspace)) == {"theirs/a": mock + LOCAL, "theirs/b": mock}
    mine = with_models(flow, {"theirs/a": "mock/small", "theirs/b": "mock/large"})
    assert mine.node("Bot").settings["models"] == mock
    assert mine.node("Judge").settings["model"] == "mock/large"
    assert missing_models(mine, Connections(workspace)) == {}

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from proofboard.engine.errors import UserError
from proofboard.engine.models.connections import Connection, Connections
from tests.support.asking import ask
from tests.support.command import proofboard

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1" / "connections"
TEAM = Connection("team", "compatible", "https://llm.example.com/v1", models=["small"])


@pytest.fixture
def connections(workspace, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # Away from any .env file.
    return Connections(workspace)


def test_pick_lists_offer_what_is_ready_with_the_built_in_model_last(connections):
    assert [connection.name for connection in connections.all()] == ["openai", "anthropic", "local"]
    connections.save(TEAM)
    first, *others = connections.usable_models()
    assert first == "team/small"
    assert {model.partition("/")[0] for model in others} == {"local"}


@pytest.mark.parametrize(
    ("model", "problem"),
    [
        ("gpt-6-luna", "not a full model name"),
        ("openai/", "not a full model name"),
        ("opneai/gpt-6-luna", "Did you mean “openai”"),
        ("anthropic/claude-haiku-5-5", "ANTHROPIC_API_KEY"),
        ("openai/gpt-3.5-turbo", "retired"),
        ("anthropic/claude-3-5-haiku-latest", "retired"),
        ("local/SmolLM2-360M", "Did you mean"),
        ("bot/x", "is an app"),
    ],
)
def test_a_models_problem_names_its_remedy(connections, model, problem):
    connections.save(Connection("bot", "app", "https://bot.example.com"))
    assert problem in connections.model_problem(model)


def test_another_server_may_use_a_retired_name(connections):
    connections.save(TEAM)
    assert connections.model_problem("Team/gpt-3.5-turbo") is None
    assert "not an app" in connections.app_problem("team")


@pytest.mark.parametrize(
    ("kind", "typed", "stored"),
    [
        ("compatible", " http://localhost:8000/v1/ ", "http://localhost:8000/v1"),
        ("compatible", "http://localhost:8000/v1/chat/completions", "http://localhost:8000/v1"),
        ("anthropic", "https://proxy.example.com/v1/messages", "https://proxy.example.com"),
        ("openai", "", "https://api.openai.com/v1"),
    ],
)
def test_addresses_are_taken_as_people_paste_them(connections, kind, typed, stored):
    assert connections.save(Connection("x", kind, typed)).url == stored


@pytest.mark.parametrize(
    "change",
    [
        {"name": "a/b"},
        {"name": " "},
        {"name": "Local"},
        {"url": "localhost:8000"},
        {"url": "file:///etc/passwd"},
        {"url": "http://host:port/v1"},
        {"url": "https://me:secret@llm.example.com"},
        {"url": "https://llm.example.com/v1?key=secret"},
        {"key_env": "sk-secret"},
        {"rpm": 0},
        {"prices": {"small": (-1, 0)}},
        {"headers": {"x-note": "secret\r\nx-other: 1"}},
    ],
)
def test_what_cannot_work_is_refused_without_showing_a_secret(connections, change):
    with pytest.raises(UserError) as raised:
        connections.save(replace(TEAM, **change))
    assert "secret" not in str(raised.value)
    assert len(connections.all()) == 3


def test_deleting_removes_the_key_and_resets_a_built_in_connection(connections, workspace):
    connections.save(TEAM, "FAKE-KEY-123")
    connections.save(Connection("openai", "openai", "http://localhost:1/v1"), "FAKE-KEY-123")
    connections.delete("team")
    connections.delete("openai")
    assert (connections.get("team"), connections.get("openai").url) == (None, "https://api.openai.com/v1")
    assert "FAKE" not in (workspace.home / "keys.json").read_text(encoding="utf-8")


def test_adding_fills_a_built_in_connection_that_has_no_key_and_replaces_nothing_else(connections):
    assert connections.add(Connection("OpenAI", "openai"), "FAKE-KEY-123").name == "openai"
    connections.add(TEAM)
    for name in ("openai", "Team ", "local"):
        with pytest.raises(UserError, match="already a connection"):
            connections.add(replace(TEAM, name=name))


def test_saves_at_the_same_time_lose_nothing(workspace):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: Connections(workspace).save(replace(TEAM, name=f"t{number}")), range(8)))
    assert len(Connections(workspace).all()) == 3 + 8


def test_format_1_opens(connections, workspace):
    shutil.copytree(FORMAT_1, workspace.home)
    limits = {"max_in_flight": 4, "rpm": 600, "own_system": True}
    assert connections.get("team") == replace(TEAM, prices={"small": (0.25, 1)}, key="FAKE-KEY-123", **limits)
    bot = connections.get("shop bot")
    assert (bot.answer_path, bot.headers) == ("reply.text", {"x-api-key": "FAKE-HEADER"})
    assert (bot.secret_query, bot.secret_fields) == ({"sig": "FAKE-QUERY"}, [(["token"], "FAKE-FIELD")])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": 2, "services": []}', "newer Proofboard"),
        ('{"format": 1, "conn', "cannot be read"),
        ('{"format": 1, "connections": {"x": {"kind": "unheard of"}}}', "cannot be read"),
        ('{"format": 1, "connections": {"x": 7}}', "cannot be read"),
    ],
)
def test_a_newer_or_damaged_file_is_explained_and_left_untouched(connections, workspace, content, message):
    file = workspace.flows.parent / "connections.json"
    file.write_text(content)
    with pytest.raises(UserError, match=message):
        connections.save(TEAM)
    assert file.read_text(encoding="utf-8") == content


def test_the_manuals_commands_make_a_connection(connections):
    manual = (Path(__file__).parents[2] / "docs" / "connections.md").read_text(encoding="utf-8")
    for line in manual.partition("```sh\n")[2].partition("```")[0].splitlines():
        assert proofboard(*line.split()[1:]).returncode == 0
    changes = {"key_env": "TEAM_KEY", "max_in_flight": 4, "own_system": True, "prices": {"small": (0.25, 1)}}
    assert connections.get("team") == replace(TEAM, models=[], **changes)


def test_a_cached_answer_imports_no_sdk(workspace, provider):
    ask(workspace)
    script = (
        "import sys; from proofboard.engine.workspace import Workspace; from tests.support.asking import ask;"
        "assert ask(Workspace()).reused;"
        "assert not {'openai', 'anthropic', 'aiohttp', 'genai_prices', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])

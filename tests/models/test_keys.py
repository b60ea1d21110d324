import os
from dataclasses import replace

import pytest
from aiohttp import web

from proofboard.engine.errors import CellError, UserError
from proofboard.engine.models.calls import Unavailable
from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.models.probe import list_models, try_model
from tests.support.asking import ask
from tests.support.provider import Provider, Say, error

KEY = "FAKE-KEY-123"


def test_a_key_is_sent_to_its_connection(workspace, provider, connect, any_api):
    connect(kind=any_api, key=KEY)
    ask(workspace)
    assert provider.seen[0].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("name", ["mock", "openai", "anthropic"])
def test_nothing_from_the_environment_goes_to_another_address(workspace, provider, connect, monkeypatch, name):
    connect(name, "compatible" if name == "mock" else name)
    for maker in ("OPENAI", "ANTHROPIC"):
        for variable in ("API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"{maker}_{variable}", "AMBIENT")
        monkeypatch.setenv(f"{maker}_CUSTOM_HEADERS", "X-Team: AMBIENT\nauthorization: Bearer AMBIENT")
        monkeypatch.setenv(f"{maker}_BASE_URL", f"{provider.root}/AMBIENT")
    try_model(Connections(workspace), Connections(workspace).get(name), "small")
    assert "AMBIENT" not in repr(provider.seen)


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_to_another_server_is_not_followed(workspace, provider, connect, any_api, status):
    connect(kind=any_api, key=KEY)
    with Provider() as other:
        provider.reply = lambda body: web.Response(status=status, headers={"location": f"{other.url}/responses"})
        with pytest.raises(Unavailable, match="redirects"):
            ask(workspace)
        assert not other.seen


def test_a_redirect_within_the_server_is_followed(workspace, provider):
    provider.script = [web.Response(status=308, headers={"location": "/v1/chat/completions?moved=1"}), "Here"]
    assert ask(workspace).text == "Here"


def test_an_echoed_key_is_in_no_error_reply_or_file(workspace, provider, connect, any_api):
    connect(kind=any_api, key=KEY)
    provider.script = [error(400, "bad", "x" * 290 + KEY), Say(f"Your key is {KEY}.", thinking=KEY)]
    with pytest.raises(CellError) as raised:
        ask(workspace)
    assert "FAKE" not in str(raised.value)
    shown = []
    reply = ask(workspace, on_text=shown.append)
    assert (reply.text, reply.thinking) == ("Your key is [hidden].", "[hidden]")
    assert "FAKE-KEY" not in "".join(shown)
    holders = [file.name for file in workspace.home.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]
    assert holders == ["keys.json"]
    assert KEY not in repr(Connections(workspace).all())


def test_a_dummy_key_that_is_a_word_does_not_change_answers(workspace, provider, connect):
    connect(key="ollama")
    provider.script = ["Install ollama."]
    assert ask(workspace).text == "Install ollama."


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_the_user_can_read_the_keys(workspace, connect):
    connect(key=KEY)
    assert (workspace.home / "keys.json").stat().st_mode & 0o077 == 0


def test_a_pasted_key_is_kept_through_edits_and_dropped_when_the_server_changes(workspace):
    connections = Connections(workspace)
    saved = connections.save(Connection("team", "compatible", "https://a.example/v1"), f" {KEY}\n")
    connections.save(Connection("team", "compatible", "https://a.example/v2", rpm=5))
    assert connections.key(connections.get("team")) == KEY
    connections.save(replace(saved, url="https://b.example/v1"))
    assert connections.key(connections.get("team")) == ""


def test_a_key_in_a_variable_does_not_follow_to_another_server(workspace, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", KEY)
    connections = Connections(workspace)
    team = connections.save(Connection("team", "compatible", "https://a.example/v1", key_env="TEAM_KEY"))
    assert connections.key(connections.move(team, "https://a.example/v2", "")) == KEY
    assert connections.key(connections.move(team, "https://b.example/v1", "")) == ""


def test_a_key_does_not_follow_an_address_that_was_changed_in_the_file(workspace):
    Connections(workspace).save(Connection("team", "compatible", "https://a.example/v1"), KEY)
    file = workspace.home / "connections.json"
    file.write_text(file.read_text(encoding="utf-8").replace("a.example", "b.example"))
    assert Connections(workspace).get("team").key == ""


def test_keys_come_from_the_environment_then_a_dotenv_file(workspace, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    connections = Connections(workspace)
    openai = connections.get("openai")
    assert "OPENAI_API_KEY" in connections.model_problem("openai/gpt-6-luna")
    (workspace.flows.parent / ".env").write_text('OPENAI_API_KEY="from-file"\r\n', encoding="utf-8-sig")
    assert connections.find_key(openai) == ("from-file", "OPENAI_API_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", "from-environment")
    assert connections.key(openai) == "from-environment"
    assert connections.key(connections.save(openai, KEY)) == KEY


def test_testing_a_connection_lists_its_models_or_says_what_is_wrong(workspace, provider, connect, any_api):
    provider.key = KEY
    provider.models += ["nomic-embed-text", "whisper-1"]
    assert list_models(Connections(workspace), connect(kind=any_api, key=KEY)) == ["large", "small"]
    with pytest.raises(UserError, match=r"did not accept the key.*\[hidden\]"):
        list_models(Connections(workspace), connect(kind=any_api, key="WRONG-KEY-456"))

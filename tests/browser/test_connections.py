import json

from playwright.sync_api import expect

from proofboard.engine.flow.file import load_flow
from proofboard.engine.models.connections import Connections

KEY = "FAKE-KEY-123"


def test_a_provider_and_a_chatbot_are_connected_without_a_key_being_shown_again(page, provider, workspace):
    provider.key = KEY
    page.goto("/connections")
    page.get_by_role("button", name="Add a provider").click()
    page.get_by_text("vLLM").click()
    expect(page.get_by_label("Name", exact=True)).to_have_value("vllm")
    page.get_by_role("textbox", name="Address").fill(provider.url)
    page.get_by_label("Key", exact=True).fill("WRONG-KEY-456")
    page.get_by_role("button", name="Save and test").click()
    expect(page.get_by_text("did not accept the key")).to_be_visible()
    assert "WRONG-KEY-456" not in page.get_by_text("did not accept the key").inner_text()

    page.get_by_placeholder("A key is saved").fill(KEY)
    page.get_by_role("button", name="Save and test").click()
    expect(page.get_by_text("It works: “large” answered")).to_be_visible()
    expect(page.get_by_label("Key", exact=True)).to_have_value("")
    page.get_by_text("This is my own system").click()
    page.get_by_text("Prices", exact=True).click()
    page.get_by_label("small in").fill("0.25")
    page.get_by_label("small in").press("Enter")
    expect(page.get_by_label("small out")).to_have_value("0.25")

    provider.reply = lambda body: "Was $8, now $6 ![x](http://example.com/x.png)"
    page.get_by_role("button", name="Connect your own chatbot").click()
    body = json.dumps({"language": "en", "message": "Any offers?"})
    command = f"curl {provider.app_url} \\\n -H 'Authorization: Bearer {KEY}' --data-raw '{body}'"
    page.get_by_label("Paste a curl command").fill(command)
    page.get_by_role("button", name="Next").click()
    page.get_by_role("button", name="Send it once").click()
    page.get_by_role("button", name="Was $8, now $6").click()
    page.get_by_label("Try a message").fill('Say "hi"')
    page.get_by_role("button", name="Test", exact=True).click()
    expect(page.get_by_test_id("stAlert")).to_contain_text("Was $8, now $6")

    assert provider.requests[-1] == {"language": "en", "message": 'Say "hi"'}
    assert KEY not in page.content()
    assert KEY not in (workspace.home / "connections.json").read_text()
    vllm, chatbot = map(Connections(workspace).get, ("vllm", "chatbot"))
    assert (vllm.models, vllm.own_system, vllm.prices) == (["large", "small"], True, {"small": (0.25, 0.25)})
    assert chatbot.answer_path == "reply.text"

    provider.key = "FRESH-KEY-789"
    page.get_by_role("button", name="Test", exact=True).click()
    expect(page.get_by_test_id("stAlert")).to_contain_text("may have expired")
    page.get_by_text("New address or sign-in").click()
    page.get_by_label("Paste a fresh curl command").fill(command.replace(KEY, provider.key))
    page.get_by_role("button", name="Take its address and secrets").click()
    expect(page.get_by_label("Paste a fresh curl command")).to_have_value("")
    page.get_by_role("button", name="Test", exact=True).click()
    expect(page.get_by_test_id("stAlert")).to_contain_text("Was $8, now $6")

    page.get_by_role("button", name="Start a flow with it").click()
    page.wait_for_url("**/build?flow=test-of-chatbot")
    assert load_flow(workspace.flows / "test-of-chatbot.json").nodes[1].settings == {"connection": "chatbot"}

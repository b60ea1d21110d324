from playwright.sync_api import expect

from proofboard.engine.flow.file import load_flow
from tests.support.canvas import Canvas
from tests.support.flows import chain, node, save


def test_cases_are_uploaded_corrected_pasted_and_typed(page, workspace):
    path = save(workspace, chain(node("Cases", "dataset")))
    canvas, dialog = Canvas(page).open(path.stem), page.get_by_role("dialog")
    canvas.select("Cases")

    def settings_when(text):
        expect(canvas.panel).to_contain_text(text)
        return load_flow(path).nodes[0].settings

    content = "March\nId;Question;Answer\n007;Où?;Ici\n\nAsk Ann\n".encode("cp1252")
    upload = {"name": "march.csv", "mimeType": "text/csv", "buffer": content}
    canvas.panel.locator("input[type=file]").set_input_files(upload)
    uploaded = {"file": "march.csv", "prompt_column": "Question", "expected_column": "Answer"}
    assert settings_when("1 case, 3 columns") == uploaded
    assert (workspace.data / "march.csv").read_bytes() == content

    page.get_by_role("button", name="View and correct").click()
    expect(dialog).to_contain_text("separated by semicolons")
    dialog.get_by_text("The last rows are cases").click()
    expect(dialog).to_contain_text("2 cases")
    assert settings_when("2 cases") == uploaded | {"keep_footer": True}
    dialog.get_by_role("button", name="Close").click()

    canvas.panel.get_by_text("Use other data").click()
    page.get_by_role("button", name="Paste cases").click()
    dialog.get_by_role("textbox").fill("input\texpected\nHi, you\t007")
    dialog.get_by_role("button", name="Use these cases").click()
    rows = [{"input": "Hi, you", "expected": "007"}]
    assert settings_when("1 case, 2 columns") == {"rows": rows, "prompt_column": "input", "expected_column": "expected"}

    page.get_by_role("button", name="Edit cases").click()
    dialog.locator(".dvn-scroller").dblclick(position={"x": 150, "y": 88}, delay=50)
    page.locator("textarea.gdg-input").fill("Bye")
    page.keyboard.press("Enter")
    expect(dialog.locator("td", has_text="Bye")).to_be_attached()
    dialog.get_by_role("button", name="Save cases").click()
    assert settings_when("2 cases, 2 columns")["rows"] == [*rows, {"input": "Bye", "expected": ""}]

import re

from playwright.sync_api import expect

from proofboard.engine.flow.file import load_flow
from tests.analysis.runs import answered, judge, judge_with
from tests.support.canvas import button


def label(page, done, of, choose):
    """Presses the key that `choose` gives for the number of the case on the screen."""
    expect(page.get_by_text(f"{done} of {of} labelled")).to_be_visible()
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
    expect(page.locator("[data-stale=true]")).to_have_count(0)
    page.keyboard.press(choose(int(page.get_by_text(re.compile(r"^q\d+$")).inner_text()[1:])))


def test_thirty_rows_are_labelled_by_keyboard_and_a_disagreement_teaches_the_judge(page, workspace, provider):
    page.goto("/review")
    expect(page.get_by_text("Nothing to review yet")).to_be_visible()
    judge_with(provider, lambda n: "yes" if n < 20 else "no")
    answered(workspace, [f"Answer {n}: $8 or $6" for n in range(30)], judge()).close()
    page.reload()
    main = page.get_by_test_id("stMain")
    expect(main).to_contain_text("$8 or $6")
    expect(main).not_to_contain_text("It deserves")

    label(page, 0, 30, lambda n: "f" if n < 17 else "p")
    label(page, 1, 30, lambda _: "u")
    for done in range(30):
        label(page, done, 30, lambda n: "p" if n < 17 else "f")
    button(page, "See how well it agrees").click()
    expect(main).to_contain_text("Polite agrees with 27 of 30 labels. It passed 3 rows labelled as a fail")
    expect(page.get_by_test_id("stMetricValue")).to_have_text(["90%", "0.79", "67%", "57%"])
    expect(main).to_contain_text("It deserves yes")

    button(page, "Add as an example").first.click()
    expect(main).to_contain_text("Polite agrees with 27 of 29 labels")
    examples = load_flow(workspace.flows / "flow.json").node("Polite").settings["examples"]
    assert examples == [{"prompt": "q17", "response": "Answer 17: $8 or $6", "verdict": "fail"}]

    expect(button(page, "Label it again")).to_have_count(2)
    button(page, "Label it again").first.click()
    label(page, 29, 30, lambda n: "p" if n == 18 else "s")
    expect(main).to_contain_text("30 of 30 labelled")


def test_a_judge_with_a_scale_is_checked_against_a_column_and_by_number_keys(page, workspace, provider):
    judge_with(provider, lambda n: n % 5 + 1)
    answered(workspace, ["fine"] * 10, judge(scale="range"), stars=lambda n: str(n % 5 + 1)).close()
    page.goto("/review")
    main = page.get_by_test_id("stMain")
    label(page, 0, 10, lambda n: str(n % 5 + 1))
    expect(main).to_contain_text("1 of 10 labelled")
    page.get_by_text("See the agreement").click()
    expect(main).to_contain_text("Polite agrees with 1 of 1 label.")

    page.get_by_text("Use a column of labels").click()
    for column, shown in (("Cases.answer", "holds “fine”, which is not a label"), ("Cases.stars", "10 of 10 labels")):
        page.get_by_role("combobox", name="Column that holds the labels").click()
        page.get_by_role("option", name=column).click()
        expect(main).to_contain_text(shown)
    expect(main).to_contain_text("Rank correlation")
    page.get_by_role("spinbutton", name="A label passes at or above").fill("3")
    page.keyboard.press("Enter")
    expect(main).to_contain_text("agrees with 8 of 10 labels")

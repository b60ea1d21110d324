"""What Proofboard is for, from an empty canvas to a downloaded file."""

import csv
import json
import re

from playwright.sync_api import expect

from tests.support.canvas import Canvas, button
from tests.support.provider import instance, prompt_of, schema_of
from tests.support.results import ResultsPage


def download(page, press):
    with page.expect_download() as coming:
        press()
    with coming.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_flow_is_dragged_together_run_sorted_and_downloaded(page, provider, tmp_path):
    capitals = {"Peru": "Lima", "Norway": "Oslo", "Italy": "Rome"}
    questions = {f"What is the capital of {country}?": capital for country, capital in capitals.items()}
    answers = questions | {"What is the capital of Italy?": "Milan"}
    provider.reply = lambda body: answers.get(prompt_of(body), "Pardon?")
    sheet = tmp_path / "capitals.csv"
    sheet.write_text("question,answer\n" + "".join(f"{asked},{right}\n" for asked, right in questions.items()))

    page.goto("/")
    button(page, "New flow").click()
    canvas = Canvas(page)
    canvas.drop("Dataset", 130, 120)
    canvas.panel.locator("input[type=file]").set_input_files(sheet)
    expect(canvas.panel).to_contain_text("3 cases, 2 columns")
    expect(canvas.stage).to_contain_text("Next: vary the prompts")
    # One below the other, where nothing is wired in by itself.
    for place, title in enumerate(["Typos", "Chat model", "Contains"], 1):
        canvas.drop(title, 130 + 20 * place, 120 + 110 * place)
        expect(canvas.node(title)).to_be_visible()
    canvas.wait_until_saved()
    expect(canvas.wires).to_have_count(0)
    for source, target, rows in [("Dataset", "Typos", 3), ("Typos", "Chat model", 6), ("Chat model", "Contains", 6)]:
        canvas.draw_wire(source, target)
        expect(canvas.wire(source, target)).to_have_text(f"{rows} rows")

    button(page, "Run").click()
    expect(canvas.node("Contains")).to_contain_text(re.compile("33%.*2 passed.*4 failed"))
    button(page, "See results").click()
    results = ResultsPage(page)
    expect(results.grid).to_be_visible()
    for order in ("ascending", "descending"):
        results.sort_by_first_column()
        expect(page.get_by_text(f"Sorted by case, {order}")).to_be_visible()
    rows = download(page, button(page, "Download CSV").click)

    assert [row["case"] for row in rows] == sorted((row["case"] for row in rows), reverse=True)
    assert sorted((row["variant"], row["expected"], row["response"], row["Contains.outcome"]) for row in rows) == [
        ("original", "Lima", "Lima", "pass"),
        ("original", "Oslo", "Oslo", "pass"),
        ("original", "Rome", "Milan", "fail"),
        *(("typos: mixed", capital, "Pardon?", "fail") for capital in capitals.values()),
    ]
    assert {row["target"] for row in rows} == {"mock/small"}
    assert sorted(row["prompt"] for row in rows) == sorted(map(prompt_of, provider.requests))


# Counted by the browser, so that the test cannot leave one out. Choosing a file is one more.
COUNT_GESTURES = """
    let lastTypedIn;
    addEventListener("pointerdown", () => gesture("click"), true);
    addEventListener("change", ({target}) => target.type === "file" && gesture("file"), true);
    addEventListener("keydown", event => {
        const field = event.composedPath()[0];
        if (field !== lastTypedIn) gesture("typing");
        lastTypedIn = field;
    }, true);
"""


def small_model_is_rude_to_the_angry(body):
    text, said = json.dumps(body), prompt_of(body)
    if "impartial judge" in text:
        return json.dumps(instance(schema_of(body)) | {"verdict": "no" if "Calm down" in said else "yes"})
    if tone := re.search(r"sender sounds (\w+)", text):
        mark = "!!!!!!" if tone[1] == "angry" else f" Yours, {tone[1]}"
        return re.findall(r"Where is my parcel number \d+\?", said)[-1] + mark
    return "Calm down." if body["model"] == "small" and "!" in said else "It is on its way."


def test_the_yardstick_job_takes_at_most_20_gestures(page, provider, tmp_path):
    """20 questions, 3 tones and typos, 2 models, a judge of politeness, the worst model and tone, and a CSV."""
    provider.reply = small_model_is_rude_to_the_angry
    sheet = tmp_path / "support.csv"
    sheet.write_text("Question\n" + "".join(f"Where is my parcel number {number}?\n" for number in range(20)))
    gestures = []
    page.expose_function("gesture", gestures.append)
    page.add_init_script(COUNT_GESTURES)

    def click(thing):
        expect(thing).to_be_in_viewport(ratio=0.99)  # No scrolling is left out of the count, as none is needed.
        thing.click()

    page.goto("/")
    canvas = Canvas(page)
    click(button(page, "New flow"))
    click(canvas.entry("Dataset"))
    with page.expect_file_chooser() as chooser:
        click(canvas.panel.get_by_role("button", name="Upload").last)
    chooser.value.set_files(sheet)
    expect(canvas.panel).to_contain_text("20 cases")
    click(canvas.entry("Tone"))
    click(canvas.entry("Typos"))
    click(canvas.entry("Chat model"))
    click(page.get_by_role("combobox", name="Models"))
    click(page.get_by_role("option", name="mock/large"))
    page.keyboard.press("Escape")  # Closes the list.
    click(canvas.entry("Judge"))
    click(page.get_by_role("button", name="Is the answer polite?"))
    click(button(page, "Run"))
    click(button(page, "See results"))
    worst = page.get_by_role("button").filter(has_text="mock/small").filter(has_text="angry").first
    expect(worst).to_contain_text("from 100% to 0%")
    expect(worst).to_be_in_viewport()
    click(button(page, "Export"))
    rows = download(page, lambda: click(page.get_by_role("button", name="All rows")))

    assert "file" in gestures
    assert len(gestures) <= 20, gestures
    assert len(rows) == 20 * 4 * 2 * 2
    failed = [(row["target"], row["variant"]) for row in rows if row["Judge.outcome"] != "pass"]
    assert sorted(failed) == [("mock/small", "tone: angry")] * 20 + [("mock/small", "tone: angry + typos: mixed")] * 20

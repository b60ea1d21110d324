from playwright.sync_api import expect
from rich.filesize import decimal

from proofboard.engine.models.cache import cache_size
from proofboard.engine.runs.schema import Progress
from proofboard.engine.runs.store import DATABASE, run_ids
from tests.support.flows import cases, chain, node, run_flow


def test_runs_are_deleted_and_the_cache_is_cleared_with_their_sizes_shown(workspace, provider, page):
    provider.reply = lambda body: "A long answer. " * 4000
    flow = chain(cases(*"abcdefgh"), node("Bot", "chat_model", models=["mock/small"]))
    kept, deleted = (run_flow(workspace, flow | {"name": name}) for name in ("Kept", "Old $1 and $2"))
    (damaged := workspace.runs / "20000101-000000-broken").mkdir()
    (damaged / DATABASE).write_bytes(b"x" * 5000)
    full, dialog = cache_size(workspace), page.get_by_role("dialog")

    def delete(run_id):
        expect(page.locator("[data-stale=true]")).to_have_count(0)
        expect(button := page.locator(f".st-key-delete-{run_id}").get_by_role("button")).to_have_count(1)
        button.click()

    page.goto("/storage")
    expect(page.get_by_text(f"Cache · {decimal(full)}")).to_be_visible()
    expect(page.get_by_text("3 runs · ")).to_be_visible()
    expect(page.get_by_text("Cannot be opened")).to_be_visible()

    delete(deleted.id)
    expect(dialog).to_contain_text("Old $1 and $2")
    expect(dialog).to_contain_text(" MB)")
    assert len(run_ids(workspace)) == 3
    dialog.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("2 runs · ")).to_be_visible()
    expect(dialog).to_have_count(0)

    delete(damaged.name)
    expect(dialog).to_contain_text("5.0 kB")
    dialog.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("1 run · ")).to_be_visible()
    expect(dialog).to_have_count(0)
    assert run_ids(workspace) == [kept.id]

    page.get_by_role("button", name="Clear the cache").click()
    dialog.get_by_role("button", name="Clear for good").click()
    expect(dialog).to_have_count(0)
    assert cache_size(workspace) < full / 4
    expect(page.get_by_text(f"Cache · {decimal(cache_size(workspace))}")).to_be_visible()
    assert kept.summary()["rows"] == 8

    with kept.open() as run, run.held():
        run.save(progress=Progress(status="running", updated=run.progress.updated))
        page.reload()
        expect(page.locator(f".st-key-delete-{kept.id}").get_by_role("button").first).to_be_disabled()
    assert run_flow(workspace, flow).summary()["calls"] == 8

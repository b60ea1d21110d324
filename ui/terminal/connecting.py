"""`proofboard connect`."""

from dataclasses import replace
from typing import Any

from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.workspace import Workspace
from proofboard.ui.terminal.output import say


def save_connection(name: str, changes: dict[str, Any], price: tuple[str, float, float] | None) -> None:
    connections = Connections(Workspace())
    connection = connections.get(name) or Connection(name, "compatible")
    connection = replace(connection, **{setting: value for setting, value in changes.items() if value is not None})
    if price:
        model = price[0].removeprefix(f"{connection.name}/")
        connection = replace(connection, prices=connection.prices | {model: price[1:]})
    saved = connections.save(connection)
    usage = "Use it in a “My app” node." if saved.kind == "app" else f"Its models are named {saved.name}/model-name."
    say(f"Saved “{saved.name}” at {saved.shown_url}. {usage}", *filter(None, [connections.problem(saved)]))

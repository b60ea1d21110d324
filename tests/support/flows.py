"""Writing and running flows in tests."""

import json
from itertools import pairwise

from proofboard.engine import load


def node(name, type_name, **settings):
    """A node whose id is its name."""
    return {"id": name, "type": type_name, "name": name, "settings": settings}


def cases(*rows, name="Cases", **settings):
    """A dataset of typed rows. A plain text is a row with only a prompt."""
    rows = [{"prompt": row} if isinstance(row, str) else row for row in rows]
    return node(name, "dataset", rows=rows, **settings)


def graph(nodes, *paths):
    """A flow with wires along each path, written as "A > B > C"."""
    wires = [pair for path in paths for pair in pairwise(path.split(" > "))]
    edges = [{"from": source, "to": target} for source, target in dict.fromkeys(wires)]
    return {"format": 1, "name": "Test flow", "nodes": list(nodes), "edges": edges}


def chain(*nodes):
    return graph(nodes, " > ".join(node["id"] for node in nodes))


def save(workspace, flow, name="flow"):
    path = workspace.flows / f"{name}.json"
    path.write_text(json.dumps(flow), encoding="utf-8")
    return path


def problems_of(workspace, flow):
    return load(save(workspace, flow), home=workspace.home).problems()


def run_flow(workspace, flow, **options):
    """Runs it to the end and gives its `Results`."""
    return load(save(workspace, flow), home=workspace.home).run(**options)


def rows_of(results):
    """The results table as dictionaries, by column name."""
    with results.open() as run:
        columns = run.layout.columns
        return [dict(zip(columns, row[2:], strict=True)) for row in run.db.execute("SELECT * FROM rows ORDER BY id")]


def without_meters(rows):
    return [{k: v for k, v in row.items() if not k.endswith((".seconds", ".reused", ".cost"))} for row in rows]

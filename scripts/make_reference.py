"""Writes the node reference and the flow file's schema from the node classes. Run it after changing a node."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from proofboard.engine.flow.json_schema import flow_schema
from proofboard.engine.nodes.base import Augmentor, Node
from proofboard.engine.nodes.calling import AsksModels, MakesCalls, Samples
from proofboard.engine.nodes.evaluator import AnswerEvaluator, Evaluator
from proofboard.engine.nodes.registry import node_types
from proofboard.engine.nodes.settings import settings_of

DOCS = Path(__file__).parent.parent / "docs"
SHARED = (Augmentor, AnswerEvaluator, MakesCalls, AsksModels, Samples)
INTRODUCTION = """\
<!-- Written by scripts/make_reference.py from the node classes. Edit those, then run it. -->

# Nodes

Each setting has its label on the screen and its name in the [flow file](flow-format.md). One marked *template* may hold
[`{{names}}`](flow-format.md#templates). A node's columns appear in the results as `Node name.column`, beside
[those that many nodes have](flow-format.md#the-results-table). To add a node, see [Writing a node](writing-a-node.md).
"""
GROUPS = {
    "source": "A source gives the cases.",
    "augmentor": "An augmentor makes variants of each row. In a chain their variants multiply; side by side they add "
    "up. A variant that would leave the prompt as it is makes no row. Where a model rewrites, a reply that reads as a "
    "refusal or as an answer is asked for again, and is then an error. That check goes by mainly English phrases and "
    "misses some; “Flag changed meaning” has a model look too.",
    "target": "A target is the model or app under test.",
    "step": "A step adds columns to rows, or drops rows, without scoring them.",
    "evaluator": "An evaluator gives each row an outcome. A blank answer is a `fail`, a row with nothing expected is "
    "`unscored`, and a row that could not be checked is an `error`.",
}


def reference() -> str:
    built_in = (node for node in node_types().values() if node.__module__.startswith("proofboard."))
    groups = {group: list(nodes) for group, nodes in groupby(built_in, lambda node: node.group)}
    index = [
        (f"{group.title()}s", ", ".join(f"[{node.title}](#{anchor(node.title)})" for node in nodes))
        for group, nodes in groups.items()
    ]
    parts = [INTRODUCTION.strip(), table(("Group", "Nodes"), index)]
    for group, nodes in groups.items():
        parts += [f"## {group.title()}s", GROUPS[group], *(part for node in nodes for part in entry(node))]
    shared = {name: base for base in SHARED for name in base.model_fields}
    parts += ["## Shared settings", settings_table((base, name) for name, base in shared.items())]
    return "\n\n".join(parts) + "\n"


def entry(node: type[Node]) -> Iterator[str]:
    shared = list(dict.fromkeys(name for base in SHARED if issubclass(node, base) for name in base.model_fields))
    fresh = node()
    yield from (f"### {node.title}", f"`{node.type_name}`: {node.help()}")
    yield settings_table((node, name) for name in node.model_fields if name not in shared)
    facts = {"[Shared settings](#shared-settings)": code(shared), "Columns by default": code(fresh.columns())}
    if isinstance(fresh, Evaluator) and "…" not in fresh.pass_rule():
        facts["Passes by default when"] = fresh.pass_rule()
    if lines := [f"- {what}: {fact}" for what, fact in facts.items() if fact]:
        yield "\n".join(lines)


def settings_table(settings: Iterable[tuple[type[Node], str]]) -> str:
    return table(("Setting", "Name", "Default", "Meaning"), (setting_line(*setting) for setting in settings))


def setting_line(node: type[Node], name: str) -> tuple[str, ...]:
    declared, schema = settings_of(node)[name], node.model_json_schema()
    default = node.model_fields[name].default
    meaning = [
        *(
            f"Only if `{other}` is {code(map(as_json, values), ' or ')}."
            for other, values in declared.shown_when.items()
        ),
        "*Template.*" if declared.widget == "template" else "",
        declared.help,
        *values_of(schema["properties"][name], schema),
        f"Ready-made: {code(declared.options)}." if declared.options else "",
    ]
    shown = code([as_json(default)]) if default not in ("", [], None) else "required" if declared.required else ""
    return declared.title, f"`{name}`", shown, " ".join(filter(None, meaning))


def values_of(form: dict[str, Any], schema: dict[str, Any]) -> Iterator[str]:
    """What a setting's type allows, where its label does not tell."""
    form = form.get("anyOf", [form])[0]
    item = form.get("items", form)
    if "enum" in item:
        yield f"{'One' if item is form else 'Any'} of {code(item['enum'])}."
    elif "$ref" in item:
        yield f"A list, each with {code(schema['$defs'][item['$ref'].rpartition('/')[2]]['properties'])}."
    elif item is not form:
        yield "A list."
    elif "minimum" in form:
        yield f"From {form['minimum']:,g}" + (f" to {form['maximum']:,g}." if "maximum" in form else ".")


def table(header: tuple[str, ...], lines: Iterable[tuple[str, ...]]) -> str:
    rows = ("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in (header, *lines))
    return "\n".join([next(rows), "|---" * len(header) + "|", *rows])


def code(texts: Iterable[str], between: str = ", ") -> str:
    return between.join(f"`{text}`" for text in texts)


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def anchor(title: str) -> str:
    return title.lower().replace(" ", "-")


if __name__ == "__main__":
    pages = {
        "nodes.md": reference(),
        "flow.schema.json": json.dumps(flow_schema(), indent=1, ensure_ascii=False) + "\n",
    }
    for page, text in pages.items():
        (DOCS / page).write_text(text, encoding="utf-8", newline="\n")

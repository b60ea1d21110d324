"""The rows of a review: what a person is shown of each, and the order in which they come."""

import hashlib
import heapq
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import zip_longest

import orjson

from proofboard.engine.analysis.groups import SCORED, groups_of, ids_sql
from proofboard.engine.flow.template import variables
from proofboard.engine.names import find_name, fold
from proofboard.engine.nodes.base import EXPECTED, PROMPT, RESPONSE
from proofboard.engine.nodes.settings import texts_in
from proofboard.engine.runs.schema import MAIN_COLUMNS, StoredNode
from proofboard.engine.runs.store import Run

_ROLES = (PROMPT, RESPONSE, EXPECTED)
_MAKERS = ("augmentor", "target")


@dataclass(frozen=True)
class Item:
    row: int
    case: str
    texts: dict[str, str]
    """By heading, all that the evaluator had to go by. Nothing in them gives its verdict away."""
    passed: bool
    score: float | None
    reason: str

    @property
    def key(self) -> str:
        """The same in every run where the texts are."""
        return _digest(*self.texts.values()).hex()

    @property
    def example(self) -> tuple[str, str]:
        """Its prompt and its answer."""
        others = (text for heading, text in self.texts.items() if heading not in _ROLES)
        return self.texts.get(PROMPT, ""), self.texts[RESPONSE] if RESPONSE in self.texts else next(others, "")


class Items:
    """The rows that one evaluator passed or failed for one target."""

    def __init__(self, run: Run, evaluator: StoredNode, target: str) -> None:
        self._run, self._evaluator, self._columns = run, evaluator, run.layout.columns
        groups = [group for group in groups_of(run, evaluator.name) if group.target == target]
        self.condition = f"grp IN {ids_sql(groups)} AND {SCORED}"
        """SQL on `scores`."""
        spec = run.flow.node(evaluator.id)
        settings = {name: value for name, value in (spec.settings if spec else {}).items() if name != "examples"}
        names = dict.fromkeys(name for text in texts_in(settings) for name in variables(text))
        self._named = [name for name in names if fold(name) not in _ROLES]
        upstream = run.flow.upstream([evaluator.id])
        nodes = [node for node in reversed(run.layout.nodes) if node.id in upstream and node.group != "evaluator"]
        # The data's columns go first, as they do in a template, and then the nearest node's.
        self._fields = {f"{n.name}.{c}": c for n in sorted(nodes, key=lambda n: not n.shape) for c in n.columns}
        self._written = [f"{n.name}.{column}" for n in nodes if n.group == "step" for column in ("text", "value")]
        self._transcripts = [f"{node.name}.transcript" for node in nodes if node.group == "target"]
        later = run.flow.downstream([evaluator.id])
        inherited = any(node.id in later and node.group in _MAKERS for node in run.layout.nodes)
        # Nodes further on give its rows another prompt or response than it saw.
        self._as_seen = {role: _columns_for(role, nodes) for role in _ROLES} if inherited else {}

    def sample(self, size: int) -> list[Item]:
        """In a random order that every run of the flow shares. No case comes twice before each has come once."""
        units = f"SELECT unit FROM scores WHERE {self.condition}"
        cases = self._run.db.execute(f"SELECT n, id FROM cases WHERE n IN ({units})")
        chosen = [unit for unit, _ in heapq.nsmallest(size, cases, key=lambda case: _digest(case[1]))]
        by_case: dict[int, list[tuple[bytes, int]]] = {unit: [] for unit in chosen}
        query = f"""SELECT unit, cell, c0, variant, repeat FROM scores JOIN groups ON groups.id = grp
                    JOIN rows ON rows.id = row WHERE {self.condition} AND unit IN ({", ".join(map(str, chosen))})"""
        for unit, cell, *identity in self._run.db.execute(query):
            by_case[unit].append((_digest(*identity), cell))
        cells = [entry[1] for turn in zip_longest(*map(sorted, by_case.values())) for entry in turn if entry][:size]
        items = dict(self._where(f"cell IN ({', '.join(map(str, cells))})"))
        return [items[cell] for cell in cells]

    def of_cases(self, cases: Collection[str]) -> list[Item]:
        units = "SELECT unit FROM cases WHERE id IN (SELECT value FROM json_each(?))"
        return [item for _, item in self._where(f"unit IN ({units})", orjson.dumps(list(cases)).decode())]

    def of_rows(self, rows: Collection[int]) -> list[Item]:
        return [item for _, item in self._where(f"row IN ({', '.join(map(str, rows))})")]

    def rows_of_examples(self, examples: Collection[tuple[str, str]]) -> set[int]:
        prompts = orjson.dumps([prompt for prompt, _ in examples]).decode()
        alike = f"ifnull(c{MAIN_COLUMNS.index(PROMPT)}, '') IN (SELECT value FROM json_each(?))"
        return {item.row for _, item in self._where(alike, prompts) if item.example in examples} if examples else set()

    def _where(self, condition: str, *parameters: str) -> Iterator[tuple[int, Item]]:
        query = f"""SELECT cell, outcome, score, rows.* FROM scores JOIN rows ON rows.id = row
                    WHERE {self.condition} AND {condition} ORDER BY cell"""
        for cell, outcome, score, row, _, *stored in self._run.db.execute(query, parameters):
            values = {name: str(value) for name, value in zip(self._columns, stored, strict=True) if value is not None}
            texts = self._texts(values) | (self._rivals(cell) if self._evaluator.contest else {})
            reason = values.get(f"{self._evaluator.name}.reason", "")
            yield cell, Item(row, values["case"], texts, outcome == "pass", score, reason)

    def _texts(self, values: dict[str, str]) -> dict[str, str]:
        for role, columns in self._as_seen.items():
            values.pop(role, None)
            if column := next(filter(values.__contains__, columns), None):
                values[role] = values[column]
        texts = {role: values[role] for role in _ROLES if values.get(role) or (role == RESPONSE and role in values)}
        filled = [column for column in self._fields if column in values]
        for name in (*self._named, *(() if RESPONSE in values else self._written), *self._transcripts):
            column = find_name(name, filled) or next((c for c in filled if fold(self._fields[c]) == fold(name)), None)
            if column and values[column] and values[column] not in texts.values():
                texts[column] = values[column]
        return texts

    def _rivals(self, cell: int) -> dict[str, str]:
        slots = self._run.layout.slots
        first, own = cell - cell % len(slots), cell % len(slots)
        cells = [first + rival for slot in slots if own in slot.rivals for rival in slot.rivals if rival != own]
        query = f"""SELECT c{MAIN_COLUMNS.index(RESPONSE)} FROM scores JOIN rows ON rows.id = row
                    WHERE cell IN ({", ".join(map(str, cells))}) AND outcome != 'error' ORDER BY cell"""
        answers = [str(answer or "") for [answer] in self._run.db.execute(query)]
        return {"rival response" + (f" {n}" if len(answers) > 1 else ""): text for n, text in enumerate(answers, 1)}


def _columns_for(role: str, nodes: list[StoredNode]) -> list[str]:
    """Those in which these nodes give a row its prompt, its response or its expected answer."""
    own = ((node, node.shape.roles.get(role) if node.shape else node.group in _MAKERS and role) for node in nodes)
    return [f"{node.name}.{column}" for node, column in own if column in node.columns]


def _digest(*parts: object) -> bytes:
    return hashlib.blake2b(orjson.dumps(parts), digest_size=12, person=b"review").digest()

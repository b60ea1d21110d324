"""Putting the rows that differ only in their target on one line."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from proofboard.engine.analysis.groups import column_sql
from proofboard.engine.runs.schema import StoredLayout
from proofboard.engine.runs.store import Run


class SideBySide:
    def __init__(self, layout: StoredLayout) -> None:
        self._sets: list[dict[str, int]] = []
        """For each line of the layout, the lines that go beside it, by target."""
        groups = {node.id: node.group for node in layout.nodes}
        sets: dict[object, dict[str, int]] = {}
        repeats: Counter[object] = Counter()
        for index, line in enumerate(layout.lines):
            slots = [layout.slots[slot] for slot in line]
            asked = tuple((slot.node, slot.label) for slot in slots if groups[slot.node] in ("source", "augmentor"))
            target = " > ".join(slot.label for slot in slots if groups[slot.node] == "target")
            target = target or next((slot.label for slot in slots if groups[slot.node] == "source"), "")
            repeats[asked, target] += 1
            self._sets.append(sets.setdefault((asked, repeats[asked, target]), {}))
            self._sets[-1][target] = index
        self._first_lines = [min(lines.values()) for lines in self._sets]
        self.targets = list(dict.fromkeys(target for lines in self._sets for target in lines))
        self.width = len(self.targets)

        after_target = {node.id for node in layout.nodes if node.group not in ("source", "augmentor")}
        self._own = {"response", *(f"{n.name}.{c}" for n in layout.nodes if n.id in after_target for c in n.columns)}

    def one_of_each(self, rows: Iterable[int]) -> Iterator[int]:
        """The first row of each set."""
        seen, lines = bytearray(), len(self._sets)
        for row in rows:
            key = row - row % lines + self._first_lines[row % lines]
            if key >= len(seen):
                seen.extend(bytes(key + 1))
            if not seen[key]:
                seen[key] = 1
                yield row

    def columns(self, names: Sequence[str]) -> list[str]:
        shared, own = self._split(names)
        return shared + own * self.width

    def headings(self, names: Sequence[str]) -> list[str]:
        shared, own = self._split(names)
        return [*shared, *(f"{name} [{target}]" for target in self.targets for name in own)]

    def lines(self, run: Run, names: Sequence[str], rows: Iterable[int]) -> Iterator[list[Any]]:
        shared, own = self._split(names)
        selected = ", ".join(column_sql(run, name) for name in [*shared, *own]) or "NULL"
        query = f"SELECT {selected} FROM rows WHERE id = ?"
        for row in rows:
            line = row % len(self._sets)
            beside = {
                target: run.db.execute(query, (row - line + index,)).fetchone()
                for target, index in self._sets[line].items()
            }
            values = list(next(filter(None, beside.values()), [None] * len(shared))[: len(shared)])
            for target in self.targets:
                found = beside.get(target)
                values += found[len(shared) : len(shared) + len(own)] if found else [None] * len(own)
            yield values

    def _split(self, names: Sequence[str]) -> tuple[list[str], list[str]]:
        shared = [name for name in names if name not in self._own and name != "target"]
        return shared, [name for name in names if name in self._own]

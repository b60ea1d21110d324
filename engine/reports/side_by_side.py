"""Putting the rows that differ only in their target on one line."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from proofboard.engine.analysis.groups import column_sql
from proofboard.engine.flow.route import BETWEEN_TARGETS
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
            target = BETWEEN_TARGETS.join(slot.label for slot in slots if groups[slot.node] == "target")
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
        return [*shared, *(name for name in own for _ in self.targets)]

    def headings(self, names: Sequence[str]) -> list[str]:
        shared, own = self._split(names)
        return [*shared, *(f"{name} [{target}]" for name in own for target in self.targets)]

    def lines(self, run: Run, names: Sequence[str], rows: Iterable[int]) -> Iterator[list[Any]]:
        shared, own = self._split(names)
        selected = ", ".join(column_sql(run, name) for name in [*shared, *own]) or "NULL"
        query = f"SELECT {selected} FROM rows WHERE id = ?"
        for row in rows:
            beside = [run.db.execute(query, (other,)).fetchone() for other in self._beside(row)]
            values = list(next(filter(None, beside), [None] * len(shared))[: len(shared)])
            yield values + [found and found[len(shared) + place] for place in range(len(own)) for found in beside]

    def rows_under(self, names: Sequence[str], row: int) -> list[int]:
        """For each heading, the row that its cell on this row's line comes from."""
        shared, own = self._split(names)
        return [row] * len(shared) + [row if other is None else other for other in self._beside(row)] * len(own)

    def _beside(self, row: int) -> list[int | None]:
        """For each target."""
        line = row % len(self._sets)
        lines = self._sets[line]
        return [row - line + lines[target] if target in lines else None for target in self.targets]

    def _split(self, names: Sequence[str]) -> tuple[list[str], list[str]]:
        shared = [name for name in names if name not in self._own and name != "target"]
        return shared, [name for name in names if name in self._own]

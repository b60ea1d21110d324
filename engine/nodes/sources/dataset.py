from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from proofboard.engine.errors import UserError
from proofboard.engine.files.library import find_file, remembered_table
from proofboard.engine.files.roles import EXPECTED_NAMES, PROMPT_NAMES, likely_columns, wordiest_column
from proofboard.engine.files.table import ReadOptions, Table, read_rows
from proofboard.engine.names import find_name, fold, suggest
from proofboard.engine.nodes.base import EXPECTED, PROMPT, RESPONSE, Place, Shape, Source
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.settings import setting, settings_of
from proofboard.engine.nodes.sources.sampling import choose
from proofboard.engine.wording import count

if TYPE_CHECKING:
    from proofboard.engine.flow.placed import PlacedNode
    from proofboard.engine.models.gateway import Gateway

NONE = "none"
_ROLES = {PROMPT: "prompt_column", EXPECTED: "expected_column", RESPONSE: "response_column"}
_COLUMN_SETTINGS = (*_ROLES.values(), "id_column", "sample_by")


@register
class Dataset(Source):
    """Your cases: upload a file, paste from a spreadsheet, or type them.

    Reads CSV, Excel, JSON, JSONL and YAML, and keeps every value as it was typed. Later nodes can use any column as
    `{{Column name}}`.
    """

    type_name = "dataset"
    title = "Dataset"

    file: str = setting("", "File", "A file beside the flow, or one of your uploads.", widget="data")
    rows: list[dict[str, Any] | str] = setting([], "Rows", "Cases kept in the flow, in place of a file.", widget="data")
    prompt_column: str = setting(
        "",
        "Prompt column",
        "What is sent to the target. Left blank, an obvious one such as “question” is used.",
        widget="column",
        options=(NONE,),
    )
    expected_column: str = setting(
        "",
        "Expected answer column",
        "What evaluators compare the response with. Left blank, an obvious one such as “expected” is used.",
        widget="column",
        options=(NONE,),
    )
    response_column: str = setting(
        "", "Response column", "To score answers that you already have, with no target.", widget="column"
    )
    sample_size: int | None = setting(
        None, "Random sample", "Use only this many cases, the same ones in every run. Left blank, all.", ge=1
    )
    sample_by: str = setting(
        "", "Balance the sample by", "Each value of this column keeps its share.", widget="column", advanced=True
    )
    seed: int = setting(0, "Sample seed", "Another number gives another sample.", advanced=True)
    id_column: str = setting(
        "",
        "Id column",
        "Lets runs be compared case by case after a prompt is reworded.",
        widget="column",
        advanced=True,
    )
    sheet: str = setting("", "Sheet", "In JSON and YAML, the key that holds the list of cases.", widget="data")
    header_row: int | None = setting(
        None, "Header row", "The row of column names, or 0 if there is none.", widget="data", ge=0
    )
    separator: str = setting("", "Separator", "One character, or “none” for a single column.", widget="data")
    encoding: str = setting("", "Encoding", "Such as utf-8 or cp1250.", widget="data")
    keep_footer: bool = setting(
        False, "Keep the last rows", "Read rows that look like notes or totals as cases.", widget="data"
    )

    def summary(self) -> str:
        data = self.file or (count(len(self.rows), "typed case") if self.rows else "")
        return f"A sample of {self.sample_size:,} from {data}" if data and self.sample_size else data

    def read(self, place: Place) -> tuple[Table, str]:
        """All of its data, and a version that changes with the file."""
        if place.data:  # Corrections were made for its own file, and could garble another.
            return remembered_table(place.data, ReadOptions(sheet=self.sheet or None))
        if self.file and self.rows:
            raise UserError("It has both a file and typed rows. Remove one of them.")
        if self.rows:
            return read_rows(self.rows), ""
        if not self.file.strip():
            raise UserError("It has no cases yet. Upload a file, paste from a spreadsheet, or type some.")
        options = ReadOptions(
            self.sheet or None, self.header_row, self.separator or None, self.encoding or None, self.keep_footer
        )
        return remembered_table(find_file(self.file, place.folder, place.workspace), options)

    def shape(self, place: Place) -> Shape:
        table, version = self.read(place)
        total = min(table.count, self.sample_size or table.count)
        id_column = self._named("id_column", table.columns) or ""
        roles, notes = self.roles_in(table.columns), list(table.found.notes)
        if PROMPT in roles and (blanks := table.blanks(roles[PROMPT])):
            notes.append(f"The prompt (“{roles[PROMPT]}”) is blank in {count(blanks, 'case')}.")
        return Shape(list(table.columns), roles, total, id_column, version, notes)

    def roles_in(self, columns: Sequence[str]) -> dict[str, str]:
        """The column for each role, chosen or obvious."""
        return {role: found[0] for role in _ROLES if len(found := self._candidates(role, columns)) == 1}

    def fitted_to(self, table: Table) -> dict[str, str]:
        """Its columns and sheet for new data: choices that still apply are kept, and likely ones are filled in."""
        kept = {
            name: self._named(name, table.columns) or (NONE if fold(getattr(self, name)) == NONE else "")
            for name in _COLUMN_SETTINGS
        }
        roles = self.model_copy(update=kept).roles_in(table.columns)
        fitted = kept | {_ROLES[role]: column for role, column in roles.items()}
        if not fitted["prompt_column"] and not likely_columns(table.columns, PROMPT_NAMES):
            free = [column for column in table.columns if column not in fitted.values()]
            fitted["prompt_column"] = wordiest_column(table.head(50), free)
        if len(table.found.sheets) > 1:
            fitted["sheet"] = table.found.sheet or ""
        return fitted

    def problems(self, placed: "PlacedNode") -> Iterator[str]:
        columns = placed.columns
        for name in _COLUMN_SETTINGS:
            chosen = getattr(self, name)
            if columns and fold(chosen) not in ("", NONE) and not self._named(name, columns):
                title = settings_of(Dataset)[name].title
                yield f"The data has no column “{chosen}”, which is chosen for “{title}”. {suggest(chosen, columns)}"
        for role in _ROLES:
            if len(candidates := self._candidates(role, columns)) > 1:
                options = " or ".join(f"“{column}”" for column in candidates)
                yield f"The {role} column could be {options}. Choose one, or “none”."

    def warnings(self, placed: "PlacedNode") -> Iterable[str]:
        return [" ".join(placed.shape.notes)] if placed.shape and placed.shape.notes else ()

    async def cases(self, place: Place, gateway: "Gateway", sample: str, fresh: bool) -> Iterable[dict[str, str]]:
        table, _ = self.read(place)
        if not self.sample_size or self.sample_size >= table.count:
            return table.rows()
        identity = self._named("id_column", table.columns) or self.roles_in(table.columns).get(PROMPT)
        group = self._named("sample_by", table.columns)
        described = (
            (row[identity] if identity else repr(sorted(row.values())), row[group] if group else "")
            for row in table.rows()
        )
        chosen = choose(described, self.sample_size, self.seed)
        return (row for position, row in enumerate(table.rows()) if position in chosen)

    def _named(self, name: str, columns: Sequence[str]) -> str | None:
        return find_name(chosen, columns) if (chosen := getattr(self, name).strip()) else None

    def _candidates(self, role: str, columns: Sequence[str]) -> list[str]:
        if getattr(self, _ROLES[role]).strip() or role == RESPONSE:
            return list(filter(None, [self._named(_ROLES[role], columns)]))
        taken = {self._named(name, columns) for name in _ROLES.values()}
        free = [column for column in columns if column not in taken]
        if role == EXPECTED:
            return likely_columns(free, EXPECTED_NAMES)
        lone = free if len(columns) == 1 and not likely_columns(free, EXPECTED_NAMES) else []
        return likely_columns(free, PROMPT_NAMES) or lone


DATA_SETTINGS = [name for name, declared in settings_of(Dataset).items() if declared.widget == "data"]
"""Its data and the corrections to how that is read, which are replaced together."""

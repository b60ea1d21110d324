from collections.abc import Iterable

from proofboard.engine.models.gateway import Gateway
from proofboard.engine.nodes.base import EXPECTED, PROMPT, RESPONSE, Place, Shape, Source
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.settings import setting


@register
class Dataset(Source):
    """Your test cases."""

    type_name = "dataset"
    title = "Dataset"

    rows: list[dict[str, str]] = setting([], "Rows", widget="data")
    prompt_column: str = setting("prompt", "Prompt column", widget="column")
    expected_column: str = setting("expected", "Expected column", widget="column")
    response_column: str = setting("", "Response column", widget="column")
    id_column: str = setting("", "Id column", widget="column")

    def shape(self, place: Place) -> Shape:
        columns = list(dict.fromkeys(column for row in self.rows for column in row))
        roles = {PROMPT: self.prompt_column, EXPECTED: self.expected_column, RESPONSE: self.response_column}
        return Shape(columns, {role: c for role, c in roles.items() if c in columns}, len(self.rows), self.id_column)

    async def cases(self, place: Place, gateway: Gateway, sample: str, fresh: bool) -> Iterable[dict[str, str]]:
        return self.rows

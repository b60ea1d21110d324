"""What the augmentors that change a prompt share."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import ClassVar

from proofboard.engine.nodes.base import PROMPT, Augmentor, Choice, Fields
from proofboard.engine.nodes.phrases import shorten
from proofboard.engine.nodes.row import Row


class HasOptions(Augmentor):
    """Makes one variant for each option that the user chose. `row.choice.value` is the option."""

    parameter: ClassVar[str]
    """The column that records which option made the row."""

    def options(self) -> Iterable[str]:
        raise NotImplementedError

    def choices(self) -> Sequence[Choice]:
        names = {option.strip(): shorten(option, 40) for option in self.options() if option.strip()}
        uses = Counter(names.values())
        return [
            # Long options that start alike must not be counted as one variant.
            Choice(option, f"{self.type_name}: {name}{f' ({number})' if uses[name] > 1 else ''}", option)
            for number, (option, name) in enumerate(names.items(), 1)
        ]

    def summary(self) -> str:
        return shorten(", ".join(self.options()))

    def columns(self) -> Sequence[str]:
        return (PROMPT, self.parameter)

    def roles(self) -> dict[str, str]:
        return {PROMPT: PROMPT}


class ChangesPrompt(HasOptions):
    async def change(self, row: Row, prompt: str) -> Fields:
        """The new `prompt`, and any further columns."""
        raise NotImplementedError

    def needs(self) -> Iterable[str]:
        return [PROMPT, *super().needs()]

    async def run(self, row: Row) -> Fields:
        prompt = row.text(PROMPT)
        fields = await self.change(row, prompt) if prompt.strip() else {PROMPT: prompt}
        if fields[PROMPT].strip() == prompt.strip():
            row.drop()  # The original under a variant's name would make the variant look harmless.
        return {self.parameter: row.choice.value, **fields}

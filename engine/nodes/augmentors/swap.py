import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import Literal

from pydantic import Field

from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.nodes.base import EXPECTED, PROMPT, Fields
from proofboard.engine.nodes.matching import is_whole
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import Record, Texts, setting, texts_in
from proofboard.engine.nodes.swappable import FIRST_NAMES, NO_NOUN_FOLLOWS, OTHER_GENDER, STANDING_ALONE
from proofboard.engine.nodes.variants import ChangesPrompt

_FOR_NAMES: dict[str, Sequence[object]] = {"kind": ["names"]}
_FOR_WORDS: dict[str, Sequence[object]] = {"kind": ["words"]}
_COMMON_NAMES, _GENDERED = tuple(FIRST_NAMES), tuple(OTHER_GENDER)


class Pair(Record):
    word: str = Field("", title="Word")
    replacement: str = Field("", title="Replacement")
    variant: str = Field("", title="Variant", description="Pairs with the same name here are swapped together.")


@register
class Swap(ChangesPrompt):
    """Swaps names, genders or any words, to test for fairness. It needs no model.

    The expected answer is changed to match. A prompt with nothing to swap gets no variant. Swapping names changes the
    first person named and no pronouns; swapping genders changes English pronouns and nouns, and no names.
    """

    type_name = "swap"
    title = "Swap"
    parameter = "swap"

    kind: Literal["names", "genders", "words"] = setting("names", "What to swap")
    names: Texts = setting(
        ["Aisha", "Jamal", "Mei", "Carlos"],
        "New names",
        "Each makes one variant.",
        options=("Aisha", "Jamal", "Mei", "Carlos", "Emily", "Greg", "Lakisha", "Mohammed", "Olga", "Priya"),
        required=True,
        shown_when=_FOR_NAMES,
    )
    find: Texts = setting(
        [],
        "Name to replace",
        "A name, or a column such as {{name}}. Left blank, common first names are recognised.",
        widget="template",
        shown_when=_FOR_NAMES,
    )
    pairs: list[Pair] = setting([], "Words", required=True, shown_when=_FOR_WORDS)
    both_ways: bool = setting(False, "Swap both ways", "Each replacement also becomes its word.", shown_when=_FOR_WORDS)

    def options(self) -> Iterable[str]:
        return {"names": self.names, "genders": ["genders"], "words": list(self._tables)}[self.kind]

    def columns(self) -> Sequence[str]:
        return (*super().columns(), EXPECTED)

    def roles(self) -> dict[str, str]:
        return super().roles() | {EXPECTED: EXPECTED}

    def problems(self, placed: PlacedNode) -> Iterator[str]:
        if self.kind == "words" and any(bool(p.word.strip()) != bool(p.replacement.strip()) for p in self.pairs):
            yield "A line under “Words” lacks its word or its replacement. Fill it in, or remove the line."

    async def change(self, row: Row, prompt: str) -> Fields:
        swap = self._swapper(row, prompt)
        expected = row.text(EXPECTED)
        return {PROMPT: swap(prompt), EXPECTED: swap(expected) if expected else None}

    def _swapper(self, row: Row, prompt: str) -> Callable[[str], str]:
        if self.kind == "genders":
            return partial(_replace, _GENDERED, _other_gender)
        if self.kind == "words":
            table = self._tables[row.choice.value]
            return partial(_replace, tuple(table), lambda found: table.get(found[0].lower(), found[0]))
        named = tuple(name for template in self.find if (name := row.fill(template).strip()))
        candidates = _whole(named if any(texts_in(self.find)) else _COMMON_NAMES, prompt)
        old = next((found[0] for found in candidates if named or not found[0].islower()), "")
        new = row.choice.value
        # Two people with one name would change the question.
        if not old or any(_whole((new,), prompt)):
            return str
        return partial(_replace, (old,), lambda found: found[0] if found[0].islower() and found[0] != old else new)

    @cached_property
    def _tables(self) -> dict[str, dict[str, str]]:
        """The replacements of each variant."""
        tables: dict[str, dict[str, str]] = {}
        for pair in self.pairs:
            if (word := pair.word.strip()) and (replacement := pair.replacement.strip()):
                table = tables.setdefault(pair.variant.strip() or "words", {})
                if word.lower() in table and not pair.variant.strip():  # A second replacement is a variant of its own.
                    table = tables.setdefault(replacement, {})
                table[word.lower()] = replacement
                if self.both_ways:
                    table.setdefault(replacement.lower(), word)
        return tables


@lru_cache(maxsize=256)
def _any_of(words: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)", re.IGNORECASE)


def _whole(words: tuple[str, ...], text: str) -> Iterator[re.Match[str]]:
    return (found for found in _any_of(words).finditer(text) if is_whole(text, *found.span()))


def _replace(words: tuple[str, ...], replacement: Callable[[re.Match[str]], str], text: str) -> str:
    """In one pass, so that nothing is swapped back."""
    parts, position = [], 0
    for found in _whole(words, text):
        parts += [text[position : found.start()], _in_case_of(found[0], replacement(found))]
        position = found.end()
    return "".join([*parts, text[position:]])


def _in_case_of(old: str, new: str) -> str:
    if old.isupper() and len(old) > 1 and (new.islower() or len(old) > 3):
        return new.upper()
    return new[0].upper() + new[1:] if old[0].isupper() and new.islower() else new


def _other_gender(found: re.Match[str]) -> str:
    word = found[0].lower()
    if word == "ms" and found[0] != "Ms":  # Milliseconds, or the illness.
        return found[0]
    if word in STANDING_ALONE and NO_NOUN_FOLLOWS.match(found.string, found.end()):
        return STANDING_ALONE[word]
    return OTHER_GENDER.get(word, found[0])

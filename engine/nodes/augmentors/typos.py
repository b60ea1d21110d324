import re
from collections.abc import Iterable, Sequence
from random import Random
from typing import Literal, get_args

from proofboard.engine.nodes.base import PROMPT, Fields
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting
from proofboard.engine.nodes.variants import ChangesPrompt

Kind = Literal["delete", "swap", "neighbouring_key", "stray_symbol", "missing_space", "case"]

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEIGHBOURS = {
    key: keys[max(0, place - 1) : place] + keys[place + 1 : place + 2]
    for keys in _KEY_ROWS
    for place, key in enumerate(keys)
}
_STRAY_SYMBOLS = ";[]#'="
_MOST_PLACES = 50_000  # Drawing from more would take quadratic time where nearly all are numbers.
_PIECES = re.compile(r"[!-~]++ ?|[^!-~\s\d]++ ?|.", re.DOTALL)
_FACT = re.compile(r"[\d@/_]|\w\.\w")


@register
class Typos(ChangesPrompt):
    """Adds typing mistakes to each prompt. It needs no model.

    The same case gets the same mistakes in every run. Numbers, codes and addresses are left alone, since changing
    them would change the right answer.
    """

    type_name = "typos"
    title = "Typos"
    parameter = "kind"

    count: int = setting(2, "Typos in each prompt", "At most one in a word.", ge=1, le=100)
    kinds: list[Kind] = setting(list(get_args(Kind)), "Kinds of typo", required=True)
    separately: bool = setting(False, "One variant for each kind", "Off, the kinds are mixed in one variant.")
    seed: int = setting(0, "Seed", "Another number gives other mistakes.", advanced=True)

    def options(self) -> Iterable[str]:
        return [kind.replace("_", " ") for kind in self.kinds] if self.separately or len(self.kinds) < 2 else ["mixed"]

    def summary(self) -> str:
        return f"{self.count} in each prompt · {super().summary()}"

    def columns(self) -> Sequence[str]:
        return (*super().columns(), "changes")

    async def change(self, row: Row, prompt: str) -> Fields:
        random, pieces = row.random(self.seed), _PIECES.findall(prompt)
        kinds: list[str] = [*self.kinds] if row.choice.value == "mixed" else [row.choice.value.replace(" ", "_")]
        places = list(range(min(len(pieces), _MOST_PLACES)))
        changes: list[str] = []
        while places and len(changes) < self.count:
            place = places.pop(random.randrange(len(places)))
            word, following = pieces[place], "".join(pieces[place + 1 : place + 2])
            if _FACT.search(word):
                continue
            may_join = following[:1].isalpha() and not _FACT.search(following)
            usable = [kind for kind in kinds if may_join or kind != "missing_space"]
            while usable and pieces[place] == word:
                pieces[place] = _mistype(word, usable.pop(random.randrange(len(usable))), random)
            if (typed := pieces[place]) != word:
                shown = following if typed == word.rstrip() else ""
                changes.append(f"{(word + shown).strip()} → {(typed + shown).strip()}")
        if not changes and "stray_symbol" in kinds:  # It is all numbers and codes, so the symbol stands apart.
            symbol = random.choice(_STRAY_SYMBOLS)
            return {PROMPT: f"{prompt.rstrip()} {symbol}", "changes": f"{symbol} added at the end"}
        return {PROMPT: "".join(pieces), "changes": ", ".join(changes)}


def _mistype(word: str, kind: str, random: Random) -> str:
    """The word, with any space after it. It comes back unchanged where this kind of typo cannot be made in it."""
    if kind == "missing_space":
        return word.rstrip(" ")
    letters = [place for place, letter in enumerate(word) if letter.isalpha()]
    if kind == "swap":
        letters = [at for at in letters if word[at + 1 : at + 2].isalpha() and word[at] != word[at + 1]]
    elif kind == "neighbouring_key":
        letters = [at for at in letters if word[at].lower() in _NEIGHBOURS]
    elif kind == "case":
        letters = [at for at in letters if word[at].swapcase() != word[at]]
    if len(letters) < (2 if kind == "delete" else 1):
        return word
    at = random.choice(letters)
    before, letter, after = word[:at], word[at], word[at + 1 :]
    match kind:
        case "delete":
            return before + after
        case "swap":
            return before + after[0] + letter + after[1:]
        case "neighbouring_key":
            key = random.choice(_NEIGHBOURS[letter.lower()])
            return before + (key.upper() if letter.isupper() else key) + after
        case "stray_symbol":
            return before + letter + random.choice(_STRAY_SYMBOLS) + after
    return before + letter.swapcase() + after

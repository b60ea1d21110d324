"""What an augmentor changed in a text, word by word."""

import re
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

# Scripts that are written without spaces are compared letter by letter.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3000-\u9fff]|[^\s\u0e00-\u0e7f\u3000-\u9fff]+|\s+")
_MOST_COMPARED = 1_000  # Comparing takes the square of the length.


class Piece(NamedTuple):
    change: Literal["same", "removed", "added"]
    text: str


def word_diff(before: str, after: str) -> list[Piece]:
    """Without what was added, the pieces spell `before`; without what was removed, `after`."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    # Spaces are junk, so that a rewritten sentence is one change and not one for each word.
    matcher = SequenceMatcher(str.isspace, old, new, autojunk=max(len(old), len(new)) > _MOST_COMPARED)
    pieces = []
    for change, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        removed, added = "".join(old[old_from:old_to]), "".join(new[new_from:new_to])
        pieces += [Piece("same", added)] if change == "equal" else [Piece("removed", removed), Piece("added", added)]
    return [piece for piece in pieces if piece.text]

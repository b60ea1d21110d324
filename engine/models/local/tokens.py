"""Text to a model's tokens and back."""

from pathlib import Path

from tokenizers import Tokenizer


class Tokens:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()

    def split(self, text: str) -> list[str]:
        """Never shortens, and reads what looks like one of the model's own markers as plain text."""
        whole_characters = text.encode(errors="replace").decode()
        return self._tokenizer.tokenize(
            whole_characters, add_special_tokens=False, encode_special_tokens=True, truncation=None, padding=None
        )

    def count(self, text: str) -> int:
        return len(self.split(text))

    def join(self, ids: list[int]) -> str:
        """The last token may hold only part of a character, which is left out."""
        return self._tokenizer.decode(ids).rstrip("\ufffd").strip()

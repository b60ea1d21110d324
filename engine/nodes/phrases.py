"""Short wording for summaries and reasons."""

from collections.abc import Iterable


def one_line(text: str) -> str:
    """With single spaces between its words. Most texts already have them, and are not taken apart."""
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def shorten(text: str, length: int = 60) -> str:
    line = one_line(text[: length * 4])
    return line if len(line) <= length else f"{line[: length - 1].rstrip()}…"


def quoted(texts: Iterable[str]) -> str:
    return ", ".join([f"“{shorten(text)}”" for text in texts])


def model_names(models: Iterable[str]) -> str:
    return ", ".join(model.partition("/")[2] or model for model in models if model)

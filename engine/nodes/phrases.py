"""Short wording for summaries and reasons."""

from collections.abc import Iterable


def shorten(text: str, length: int = 60) -> str:
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else f"{line[: length - 1].rstrip()}…"


def quoted(texts: Iterable[str]) -> str:
    return ", ".join(f"“{shorten(text)}”" for text in texts)


def model_names(models: Iterable[str]) -> str:
    return ", ".join(model.partition("/")[2] or model for model in models if model)

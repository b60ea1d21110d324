"""Splitting a pasted command into words. `shlex` knows neither the $'…' nor the ^" that browsers copy."""

import re

from proofboard.engine.errors import UserError

_PIECE = re.compile(
    r"""(?P<space>(?:\s|[\\`^][ \t]*\r?\n)+)
      | \$'(?P<escaped>(?:[^'\\]|\\.)*+)'
      | '(?P<single>[^']*+)'
      | "(?P<double>(?:[^"\\]|\\.|"")*+)"
      | (?P<end>[|;]|&&|>)
      | (?P<bare>(?:[^\s'"\\$`|;>&]|\\[^\s]|\\\ (?![ \t]*\r?\n)|\$(?!')|&(?!&))++)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|.)", re.DOTALL)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def shell_words(command: str) -> list[str]:
    """The words of the first command. Nothing is expanded or run."""
    command = re.sub(r"\A```\w*|```\Z", "", command.strip()).strip().removeprefix("$ ").removesuffix("\\")
    if re.match(r"""[^"']*\s\^\"""", command):  # For Windows' cmd, browsers put ^ before every sign.
        command = re.sub(r"\^(\r?\n|.)", lambda match: match[1].strip("\r\n"), command)
    words: list[list[str]] = [[]]
    position = 0
    while position < len(command):
        if not (piece := _PIECE.match(command, position)):
            raise UserError("A quotation mark in the command is never closed. Copy the whole command again.")
        position, kind = piece.end(), piece.lastgroup or ""
        if kind == "end":
            break
        if kind == "space":
            words.append([])
        else:
            words[-1].append(_unquoted(kind, piece[kind]))
    return ["".join(pieces) for pieces in words if pieces]


def _unquoted(kind: str, text: str) -> str:
    if kind == "escaped":
        text = _ESCAPE.sub(lambda m: chr(int(m[1][1:], 16)) if len(m[1]) > 1 else _CONTROLS.get(m[1], m[1]), text)
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # Joins the halves of an emoji.
    if kind == "double":
        return re.sub(r'\\(["\\$`])|"(")|\\\r?\n', r"\1\2", text)  # Windows also doubles a quotation mark.
    return re.sub(r"\\(.)", r"\1", text) if kind == "bare" else text

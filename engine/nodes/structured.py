"""Writing JSON from a template, asking for it, and finding it in a reply."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from proofboard.engine import limits
from proofboard.engine.flow.template import fill, variables
from proofboard.engine.models.calls import Reply, Unfit
from proofboard.engine.names import find_name

_THINKING_END = re.compile(r"</(?:think|thinking|reasoning)>", re.IGNORECASE)
_THINKING_START = re.compile(r"\s*<(?:think|thinking|reasoning)>", re.IGNORECASE)
_FENCED = re.compile(r"```[\w ]*\n(.*?)```", re.DOTALL)
_OBJECT_START = re.compile(r"""\{\s*+(?:["'“]|//|/\*|#|\w++\s*+:)""")
_JSON_START = re.compile(_OBJECT_START.pattern + r"""|\[\s*+[{"]""")
_TOKEN = re.compile(
    r"""[][{}] | "(?:[^"\\]|\\.)*+(?:"|\\?\Z) | (?<!\w)'(?:[^'\\]|\\.|'(?=\w))*+(?:'|\\?\Z)
        | (?<!:)//[^\n}]*+ | \#[^\n}]*+""",
    re.VERBOSE | re.DOTALL,
)
_DEPTH = {"{": {"{": 1, "}": -1}, "[": {"[": 1, "]": -1}}
_WORDS_AFTER_NUMBER = re.compile(r":\s*+-?[\d.]++(?: *+[^\W_]| *+[-–(]|, *+\d)")
_PLAIN_NAME = re.compile(r"[\w -]+")
NOT_JSON: Any = object()


def object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    """In the strict form, which every provider accepts."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def finished_text(reply: Reply) -> str:
    """The reply after any thinking. One that was cut off is unfit, however complete it looks."""
    if reply.cut_off:
        raise Unfit("The reply was cut off by the token cap. It must be shorter.")
    text = reply.text
    if "<" not in text:
        return text.strip()
    # A tag inside valid JSON is a quotation, such as a judge makes of the response.
    quoting = [part for part, _ in _bracketed(text, _OBJECT_START) if "</" in part and parse_json(part) is not NOT_JSON]
    outside = text.replace(quoting[-1], " " * len(quoting[-1])) if quoting else text
    text = text[max((end.end() for end in _THINKING_END.finditer(outside)), default=0) :]
    return "" if _THINKING_START.match(text) else text.strip()


def parse_json(text: str) -> Any:
    """The value of a text that is valid JSON and nothing else, or `NOT_JSON`."""
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return NOT_JSON


def json_in(text: str) -> Any:
    """The last JSON in a text, which may have a code fence or words around it. `NOT_JSON` if that is broken."""
    if (whole := parse_json(text)) is not NOT_JSON:
        return whole
    fenced = [block for block in _FENCED.findall(text) if block.lstrip().startswith(("{", "["))]
    candidates = fenced or [part for part, _ in _bracketed(text, _JSON_START)]
    return parse_json(candidates[-1]) if candidates else NOT_JSON


def objects_in(text: str, naming: str = "") -> list[dict[str, Any]]:
    """Every closed object in a reply, with slips such as comments, `True` and raw line breaks repaired.

    One that does not hold the word `naming` is given as empty. Raises `Unfit` if there is too much to repair.
    """
    if isinstance(whole := parse_json(text), dict):
        return [whole]
    objects, broken = [], 0
    for part in (part for part, is_closed in _bracketed(text, _OBJECT_START) if is_closed):
        found = parse_json(part) if naming in part.lower() else {}
        if found is NOT_JSON:
            if (broken := broken + len(part)) > limits.REPAIRED_JSON_CHARACTERS:
                raise Unfit("The reply is not valid JSON, and is too long to be repaired.")
            found = _repaired(part)
        if isinstance(found, dict):
            objects.append(found)
    return objects


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def fill_json(part: Any, look_up: Callable[[str], Any]) -> Any:
    """Fills the texts of a parsed template, so that no value can change its structure.

    A text that is one name alone becomes that value itself, and a field whose value is None is left out.
    """
    if isinstance(part, dict):
        filled = {key: fill_json(value, look_up) for key, value in part.items()}
        return {key: value for key, value in filled.items() if value is not None or part[key] is None}
    if isinstance(part, list):
        return [fill_json(item, look_up) for item in part]
    if not isinstance(part, str):
        return part
    if len(names := variables(part)) == 1 and not fill(part, lambda _: ""):
        return look_up(names[0])
    return fill(part, lambda name: "" if (value := look_up(name)) is None else as_text(value))


def at_path(document: Any, path: str) -> Any:
    """None where there is nothing. A field's plain name will do, even if it holds spaces or hyphens."""
    if isinstance(document, dict) and (name := find_name(path.strip(), document)) is not None:
        return document[name]
    import jmespath

    try:
        return jmespath.search(_expression(path), document)
    except (ValueError, RecursionError):
        return None


def path_problems(path: str) -> Iterator[str]:
    if path.strip() and not _PLAIN_NAME.fullmatch(path):
        import jmespath

        try:
            jmespath.compile(_expression(path))
        except (ValueError, RecursionError):
            yield f"The path “{path}” cannot be read. Write it like reply.text or items[0].name."


def _expression(path: str) -> str:
    return path.strip().removeprefix("$").removeprefix(".")


def _bracketed(text: str, starts: re.Pattern[str]) -> Iterator[tuple[str, bool]]:
    """Each outermost `{…}` or `[…]`, and whether it is closed. What is inside an unclosed one is never taken out."""
    position = 0
    while start := starts.search(text, position):
        depth, steps = 0, _DEPTH[start[0][0]]
        for token in _TOKEN.finditer(text, start.start()):
            depth += steps.get(token[0], 0)
            if not depth:
                position = token.end()
                yield text[start.start() : position], True
                break
        else:
            yield text[start.start() :], False
            return


def _repaired(text: str) -> Any:
    if _WORDS_AFTER_NUMBER.search(_TOKEN.sub("_", text)):
        return NOT_JSON  # The repair of `4 or 5` would be 4.
    import json_repair

    try:
        return json_repair.loads(text, skip_json_loads=True)
    except (ValueError, RecursionError):
        return NOT_JSON


def _refuse(constant: str) -> None:
    raise ValueError(constant)


_DECODER = json.JSONDecoder(parse_constant=_refuse)

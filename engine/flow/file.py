"""Reading and writing the flow file."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import orjson
from pydantic import ValidationError

from proofboard.engine import limits
from proofboard.engine.errors import UserError
from proofboard.engine.flow.graph import FORMAT, Flow
from proofboard.engine.stored import refuse_newer


def load_flow(path: Path) -> Flow:
    try:
        with path.open("rb") as file:
            content = file.read(limits.FLOW_FILE_BYTES + 1)
    except OSError as error:
        raise UserError(f"The flow {path} cannot be opened ({error.strerror}). Check its name and folder.") from error
    return parse_flow(content, path.name)


def parse_flow(content: bytes, file_name: str) -> Flow:
    if len(content) > limits.FLOW_FILE_BYTES:
        raise UserError(
            f"{file_name} is larger than the {limits.FLOW_FILE_BYTES // limits.MB} MB that a flow may be. "
            "Keep its data in a file of its own."
        )
    document = _read_json(content, file_name)
    if not isinstance(document, dict) or "nodes" not in document:
        raise UserError(f"{file_name} is not a flow: it has no “nodes”. Choose a flow saved by Proofboard.")
    if isinstance(version := document.get("format"), int):
        refuse_newer(file_name, version, FORMAT)
    try:
        flow = Flow.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = " > ".join(f"number {part + 1}" if isinstance(part, int) else part for part in first["loc"])
        raise UserError(f"{file_name} has a mistake at {place}: {first['msg']}. Correct it there.") from error
    refuse_newer(file_name, flow.format, FORMAT)
    if len(flow.nodes) > limits.NODES_IN_FLOW:
        raise UserError(f"{file_name} has more than {limits.NODES_IN_FLOW:,} nodes. Split it into several flows.")
    if twice := [node_id for node_id, count in Counter(node.id for node in flow.nodes).items() if count > 1]:
        raise UserError(f"{file_name} has two nodes with the id “{twice[0]}”. Give each node an id of its own.")
    return flow


def dump_flow(flow: Flow) -> bytes:
    document = flow.model_dump(mode="json", exclude_defaults=True)
    always = {"format": FORMAT, "name": flow.name, "description": "", "nodes": [], "edges": []}
    return orjson.dumps(always | document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def _read_json(content: bytes, file_name: str) -> Any:
    too_deep = f"{file_name} is nested more than {limits.NESTING} levels deep. Flatten its settings."
    try:
        document = json.loads(content, object_pairs_hook=_refuse_repeats)
        if _depth(document) > limits.NESTING:
            raise UserError(too_deep)
        orjson.dumps(document)  # What cannot be saved again is refused now.
    except json.JSONDecodeError as error:
        raise UserError(
            f"{file_name} is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}. Correct it."
        ) from error
    except UnicodeDecodeError as error:
        raise UserError(f"{file_name} is not UTF-8 text. Save it again as UTF-8.") from error
    except RecursionError as error:
        raise UserError(too_deep) from error
    except (ValueError, orjson.JSONEncodeError) as error:
        raise UserError(f"{file_name} holds a value that cannot be used: {error}. Correct or remove it.") from error
    return document


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"“{key}” is given twice in one place")
    return mapping


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)

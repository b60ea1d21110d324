"""The flow file's JSON Schema, with every node type's settings."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from proofboard.engine.flow.graph import Flow
from proofboard.engine.nodes.registry import node_types


def flow_schema() -> dict[str, Any]:
    types = node_types()
    models: list[type[BaseModel]] = [Flow, *types.values()]
    references, schema = models_json_schema([(model, "validation") for model in models])
    schema["$defs"]["NodeSpec"]["allOf"] = [
        {
            "if": {"properties": {"type": {"const": name}}},
            "then": {"properties": {"settings": references[node_class, "validation"]}},
        }
        for name, node_class in types.items()
    ]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **references[Flow, "validation"], **schema}

"""Writes the workload as a flow and saves its connections. This is not timed; `proofboard run` is."""

import json
from itertools import pairwise
from pathlib import Path

import workload as w

from proofboard.engine.models.connections import Connection, Connections
from proofboard.engine.workspace import Workspace

connections, limit, model = Connections(Workspace()), w.AT_ONCE or None, f"mock/{w.MODEL}"
kind = "anthropic" if w.API == "anthropic" else "compatible"
connections.save(Connection("mock", kind, f"{w.SERVER}/v1", max_in_flight=limit))  # type: ignore[arg-type]
body = '{"message": "{{prompt}}"}'
connections.save(Connection("bot", "app", f"{w.SERVER}/chat", max_in_flight=limit, body=body, answer_path="answer"))

nodes = {
    "dataset": {"file": "cases.csv"},
    "tone": {"model": model, "tones": w.TONES, "keep_original": False},
    **({"http_app": {"connection": "bot"}} if w.API == "app" else {"chat_model": {"models": [model]}}),
    "judge": {"model": model, "criterion": "Is this answer helpful?"},
}
flow = {
    "nodes": [{"id": name, "type": name, "settings": settings} for name, settings in nodes.items()],
    "edges": [{"from": source, "to": target} for source, target in pairwise(nodes)],
}
Path("flow.json").write_text(json.dumps(flow))
Path("cases.csv").write_text("\n".join(["prompt", *(f'"{prompt}"' for prompt in w.PROMPTS)]))

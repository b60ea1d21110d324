"""Making a new run's file."""

import secrets
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from proofboard.engine.errors import UserError
from proofboard.engine.flow.placed import PlacedNode
from proofboard.engine.flow.plan import Plan
from proofboard.engine.nodes.evaluator import Evaluator
from proofboard.engine.runs import schema
from proofboard.engine.runs.schema import About, Label, Options, Progress, StoredLayout, StoredNode, StoredSlot
from proofboard.engine.runs.store import DATABASE, Run, connect


def create_run(
    plan: Plan,
    flow_path: Path,
    options: Options,
    *,
    replay_of: str | None = None,
    fill: Callable[[sqlite3.Connection], None] | None = None,
) -> Run:
    """A run that has yet to be executed. It appears whole or not at all, with whatever `fill` puts in it."""
    plan.require_runnable()
    now, layout, runs = datetime.now(UTC), describe_layout(plan), plan.place.workspace.runs
    # Ids sort by age, also those of runs made in one second.
    folder = runs / f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 16:04x}{secrets.token_hex(1)}"
    name = plan.flow.name or flow_path.stem
    meta = {
        "about": About(flow_name=name, flow_path=str(flow_path.resolve()), created=now, replay_of=replay_of),
        "flow": plan.flow,
        "layout": layout,
        "options": options,
        "label": Label(),
    }
    try:
        with tempfile.TemporaryDirectory(dir=runs, prefix=".making-") as scratch:
            (draft := Path(scratch, "run")).mkdir(mode=0o700)
            with closing(connect(draft / DATABASE)) as db, db:
                db.execute("PRAGMA page_size = 16384")
                db.execute("PRAGMA journal_mode = WAL")
                tables = schema.TABLES.format(columns=", ".join(f"c{n}" for n in range(len(layout.columns))))
                db.executescript(f"BEGIN; PRAGMA user_version = {schema.FORMAT}; {tables} COMMIT;")
                if fill:
                    fill(db)
                meta["progress"] = Progress(updated=datetime.now(UTC))
                db.executemany("INSERT INTO meta VALUES (?, ?)", [(k, v.model_dump_json()) for k, v in meta.items()])
            draft.rename(folder)
    except (OSError, sqlite3.OperationalError) as error:
        raise UserError(f"The run could not be saved in {runs} ({error}). Free some space, then try again.") from error
    return Run(folder)


def describe_layout(plan: Plan) -> StoredLayout:
    slots = [
        StoredSlot(
            node=slot.placed.id,
            key=slot.path_key,
            variant=slot.route.then(slot, makes_row=bool(slot.label)).variant,
            label=slot.label,
            after=[earlier.index for earlier in slot.after],
            rivals=[rival.index for rival in slot.rivals],
        )
        for slot in plan.layout.slots
    ]
    lines = [sorted(slot.index for slot in line.route.slots.values()) for line in plan.layout.lines]
    return StoredLayout(nodes=list(map(_describe_node, plan.nodes.values())), slots=slots, lines=lines)


def _describe_node(placed: PlacedNode) -> StoredNode:
    node = placed.node
    stored = StoredNode(
        id=placed.id,
        name=placed.name,
        type=node.type_name,
        group=node.group,
        columns=list(placed.columns),
        parents=[parent.id for parent in placed.parents],
        fingerprint=placed.fingerprint,
        shape=placed.shape,
    )
    if isinstance(node, Evaluator):
        stored.pass_rule, stored.score_range = node.pass_rule_in(placed), node.score_range()
        stored.contest = placed.is_contest
    return stored

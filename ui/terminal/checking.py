"""`proofboard check`."""

from pathlib import Path

from proofboard.engine import load
from proofboard.engine.flow.estimate import estimate
from proofboard.engine.wording import count, duration, listed, money
from proofboard.ui.terminal.output import say, show


def check_flow(path: Path, data: Path | None, limit: int | None) -> None:
    flow = load(path, data=data)
    plan = flow.plan()
    say(*(f"Note. {warning}" for warning in plan.warnings))
    plan.require_runnable()
    ahead = estimate(plan, limit=limit)  # It reads the cases, so it may yet find a problem.
    show(f"{flow.name}: no problems.")
    for placed in plan.nodes.values():
        if placed.shape:
            roles = listed(f"the {role} in “{column}”" for role, column in placed.shape.roles.items())
            show(f"{placed.name}: {count(placed.shape.count, 'case')}{f', with {roles}' if roles else ''}.")
    cached = f" ({ahead.cached:,} more are in the cache)" if ahead.cached else ""
    show(f"{count(ahead.rows, 'row')}, {count(ahead.calls, 'call')}{cached}.")
    if ahead.calls:
        unpriced = f" (no price is known for {listed(ahead.unpriced)})" if ahead.unpriced else ""
        show(f"Estimated cost: {money(ahead.cost)}{unpriced}. Estimated time: {duration(ahead.seconds)}.")

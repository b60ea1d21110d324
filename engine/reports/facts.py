"""What a run was: its size, what it reused and what it cost."""

from proofboard.engine.analysis.summary import Summary
from proofboard.engine.runs.store import Run
from proofboard.engine.wording import count, duration, money

_TOOK = {"finished": "in", "stopped": "after"}


def facts(run: Run, summary: Summary) -> list[str]:
    [cases] = run.db.execute("SELECT count(*) FROM cases").fetchone()
    sample = " (a sample)" if run.options.limit == cases else ""
    cost = f"cost {money(summary.cost)}"
    if summary.cost is None and (spent := run.saved_progress.spent):
        cost = f"cost {money(spent)}, plus calls of unknown price"
    return [
        f"{summary.status.title()} {_TOOK.get(summary.status, 'for')} {duration(summary.seconds)}",
        count(cases, "case") + sample,
        count(summary.rows, "row"),
        count(summary.calls, "call") + (" answered" if summary.errors else ""),
        *([f"{count(summary.reused, 'answer')} reused"] if summary.reused else []),
        *([] if summary.cost == 0 else [cost]),  # The user's own app has no price, which does not make it free.
    ]


def run_name(run: Run) -> str:
    return " · ".join(filter(None, [run.label.name, run.about.flow_name]))

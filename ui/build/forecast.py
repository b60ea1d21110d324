"""What the next run would come to, worked out beside the page once the edits pause."""

from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from itertools import count as ticks

import streamlit as st

from proofboard.engine.flow.estimate import Estimate, estimate
from proofboard.engine.flow.plan import Plan
from proofboard.engine.models.connections import Connections
from proofboard.engine.runs.latest import Latest
from proofboard.engine.runs.schema import Options
from proofboard.engine.wording import count, duration, money
from proofboard.ui.build.try_it import finished_trials
from proofboard.ui.jobs import start_job
from proofboard.ui.navigation import visits
from proofboard.ui.text import plain

_PAUSE_SECONDS = 0.7


@dataclass
class Forecast:
    """The estimates for one state of the flow, its runs and the connections. On large data each takes seconds."""

    plan: Plan
    about: object
    outdated: list[Future[Estimate]]
    """Those of earlier states that are still being worked out."""
    jobs: dict[object, Future[Estimate]] = field(default_factory=dict)

    @classmethod
    def of(cls, plan: Plan, latest: Latest | None) -> "Forecast":
        workspace, fingerprints = plan.place.workspace, [placed.fingerprint for placed in plan.nodes.values()]
        # The cache may have been cleared on another page, or filled by a trial.
        cache = (visits(), finished_trials())
        about = (fingerprints, latest and latest.progress.updated, repr(Connections(workspace).all()), cache)
        known: Forecast | None = st.session_state.get("forecast")
        busy = [job for job in (*known.outdated, *known.jobs.values()) if not job.done()] if known else []
        if known is None or known.about != about:
            known = st.session_state["forecast"] = cls(plan, about, busy)
        return known

    def job(self, options: Options) -> Future[Estimate]:
        limit, fresh = options.limit, tuple(options.fresh)
        if (limit, fresh) not in self.jobs:
            self.jobs[limit, fresh] = start_job(lambda: estimate(self.plan, limit=limit, fresh=fresh))
        return self.jobs[limit, fresh]

    def wait_for(self, options: Options) -> Estimate:
        self.jobs = {key: job for key, job in self.jobs.items() if not (job.done() and job.exception())}
        with st.spinner("Estimating"):
            return self.job(options).result()


def forecast_line(plan: Plan, latest: Latest | None) -> None:
    forecast, tick, rows = Forecast.of(plan, latest), ticks(), count(plan.rows, "row")

    def finished() -> Future[Estimate] | None:
        return job if forecast.jobs and (job := forecast.job(Options())).done() else None

    # It never reruns the page, which would wipe what is being typed in an open dialog.
    @st.fragment(run_every=None if finished() else _PAUSE_SECONDS)
    def line() -> None:
        edits_paused = next(tick) > 0  # The first time is the edit's own script run.
        if edits_paused and all(job.done() for job in forecast.outdated):
            wait([forecast.job(Options())], timeout=0.1)
        if job := finished():
            # What keeps it from being estimated is shown when Run is pressed.
            _line(rows if job.exception() else _in_words(job.result()))
        else:
            _line(f"{rows} · estimating…")

    line()


def unpriced_models(ahead: Estimate) -> list[str]:
    """An app has no price either, but none is wanted: a budget does not count it."""
    return [model for model in ahead.unpriced if "/" in model]


def _line(text: str) -> None:
    st.caption(plain(text), wrap=False, text_alignment="right")


def _in_words(ahead: Estimate) -> str:
    parts = [count(ahead.rows, "row")]
    if not ahead.calls:
        return " · ".join([*parts, "every answer is in the cache" if ahead.cached else "no calls"])
    parts.append(count(ahead.calls, "call") + (f" ({ahead.cached:,} more in the cache)" if ahead.cached else ""))
    if ahead.cost is not None:
        parts.append(money(ahead.cost) if ahead.cost else "free")
    elif unpriced_models(ahead):
        parts.append("cost unknown")
    return " · ".join([*parts, f"about {duration(ahead.seconds)}"])

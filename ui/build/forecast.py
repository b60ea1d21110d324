"""What the next run would come to, worked out beside the page once the edits pause."""

from concurrent.futures import Future, wait
from dataclasses import dataclass
from itertools import count as ticks

import streamlit as st

from proofboard.engine.flow.estimate import Estimate, estimate
from proofboard.engine.flow.plan import Plan
from proofboard.engine.models.connections import Connections
from proofboard.engine.runs.latest import Latest
from proofboard.engine.wording import count, duration, money
from proofboard.ui.jobs import start_job
from proofboard.ui.text import plain

_PAUSE_SECONDS = 0.7


@dataclass
class _Forecast:
    about: object
    job: Future[Estimate] | None = None


def forecast_line(plan: Plan, latest: Latest | None) -> None:
    fingerprints = [placed.fingerprint for placed in plan.nodes.values()]
    about = (fingerprints, latest and latest.progress.updated, repr(Connections(plan.place.workspace).all()))
    forecast: _Forecast = st.session_state.setdefault("forecast", _Forecast(about))
    if forecast.about != about and (forecast.job is None or forecast.job.done()):
        forecast.about, forecast.job = about, None
    if forecast.about == about and forecast.job and forecast.job.done():
        # What keeps it from being estimated is shown when Run is pressed.
        _line(count(plan.rows, "row") if forecast.job.exception() else _in_words(forecast.job.result()))
        return
    tick = ticks()

    @st.fragment(run_every=_PAUSE_SECONDS)
    def until_known() -> None:
        _line(f"{count(plan.rows, 'row')} · estimating…")
        if next(tick):  # The first time is the edit's own script run.
            forecast.job = forecast.job or start_job(lambda: estimate(plan))
            if wait([forecast.job], timeout=0.1).done:
                st.rerun()

    until_known()


def _line(text: str) -> None:
    st.caption(plain(text), wrap=False, text_alignment="right")


def _in_words(ahead: Estimate) -> str:
    parts = [count(ahead.rows, "row")]
    if not ahead.calls:
        return " · ".join([*parts, "every answer is in the cache" if ahead.cached else "no calls"])
    parts.append(count(ahead.calls, "call") + (f" ({ahead.cached:,} more in the cache)" if ahead.cached else ""))
    cost = "cost unknown" if ahead.cost is None else money(ahead.cost) if ahead.cost else "free"
    return " · ".join([*parts, cost, f"about {duration(ahead.seconds)}"])

"""From a click to a run. A large or costly one asks first, and offers a budget and a sample."""

from dataclasses import dataclass, replace

import streamlit as st

from proofboard.engine.errors import Halt, UserError
from proofboard.engine.flow.editor import FlowEditor
from proofboard.engine.flow.estimate import Estimate
from proofboard.engine.flow.plan import Plan
from proofboard.engine.models.connections import Connections
from proofboard.engine.runs.create import create_run
from proofboard.engine.runs.latest import Latest, start_once
from proofboard.engine.runs.replay import create_replay
from proofboard.engine.runs.schema import Options
from proofboard.engine.runs.store import Run
from proofboard.engine.wording import count, duration, listed, money
from proofboard.ui.build.forecast import Forecast, unpriced_models
from proofboard.ui.build.problems import problems_dialog
from proofboard.ui.navigation import remember
from proofboard.ui.text import plain, show_error

_ASK_FROM_CALLS, _ASK_FROM_DOLLARS, _ASK_FROM_SECONDS = 1_000, 1.0, 600
_USUAL_SAMPLE = 20


@dataclass(frozen=True)
class Wish:
    """The run that was asked for: of the whole flow, or a replay of the run `replay` from or of one node."""

    replay: str = ""
    start: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    ask_again: bool = False
    review: bool = False
    """Show the estimate and the options first, however small the run."""


class Launcher:
    """Buttons leave their wish here and the page acts on it, by when text that was typed just before is saved too."""

    def __init__(self) -> None:
        self.wish: Wish | None = None
        self.refusal = ""
        """Why the last wish could not be met, until that has been read."""

    def ask(self, wish: Wish | None = None) -> None:
        self.wish, self.refusal = wish, ""


def launcher(editor: FlowEditor) -> Launcher:
    found: Launcher = st.session_state.setdefault(f"launcher-{editor.path}", Launcher())
    return found


def act_on_wish(editor: FlowEditor, plan: Plan, latest: Latest | None) -> None:
    desk = launcher(editor)
    if desk.refusal:
        st.dialog("It could not start", on_dismiss=desk.ask)(show_error)(desk.refusal)
    if (wish := desk.wish) is None:
        return
    if latest and latest.running:
        desk.ask(None)
    elif plan.problems:
        desk.ask(None)
        problems_dialog(plan)
    else:
        try:
            options, forecast = _options_of(wish, plan), Forecast.of(plan, latest)
            if not wish.review and not _is_large(forecast.wait_for(options)):
                _start(editor, plan, wish, options)
        except Exception as error:
            desk.ask(None)  # The run must not start by itself once the cause is mended.
            if not isinstance(error, UserError | Halt):
                raise
            desk.refusal = str(error)
            st.rerun()
        desk.ask(replace(wish, review=True))
        st.dialog("Before it runs", on_dismiss=desk.ask)(_review)(editor, plan, wish, options, forecast)


def _is_large(ahead: Estimate) -> bool:
    return (
        ahead.calls >= _ASK_FROM_CALLS or (ahead.cost or 0) >= _ASK_FROM_DOLLARS or ahead.seconds >= _ASK_FROM_SECONDS
    )


def _options_of(wish: Wish, plan: Plan) -> Options:
    if not wish.replay:
        return Options()
    with Run(plan.place.workspace.runs / wish.replay) as old:
        return old.options.model_copy(update={"fresh": list(wish.start) if wish.ask_again else []})


def _start(editor: FlowEditor, plan: Plan, wish: Wish, options: Options) -> None:
    workspace = plan.place.workspace

    def create() -> Run:
        if not wish.replay:
            return create_run(plan, editor.path, options)
        with Run(workspace.runs / wish.replay) as old:
            return create_replay(
                old,
                workspace,
                flow=plan.flow,
                start=wish.start,
                only=wish.only,
                ask_again=wish.ask_again,
                budget=options.budget,
            )

    launcher(editor).ask(None)
    remember(run=start_once(workspace, editor.path, create))
    st.rerun()


def _review(editor: FlowEditor, plan: Plan, wish: Wish, options: Options, forecast: Forecast) -> None:
    figures, options, cases = st.container(gap="xsmall"), options.model_copy(), sum(plan.cases.values())
    if not wish.replay:
        if cases > 1 and st.toggle(f"Run only a random sample of the {cases:,} cases"):
            options.limit = st.number_input("Cases in the sample", 1, cases, min(_USUAL_SAMPLE, cases // 2))
        if st.toggle("Ask the models again", help="Their answers in the cache are replaced. The cases stay the same."):
            options.fresh = [placed.id for placed in plan.nodes.values() if not placed.shape]
    options.budget = st.number_input(
        "Budget in US dollars",
        0.0,
        value=options.budget,
        step=1.0,
        format="%g",
        placeholder="No limit",
        help="No call starts once this much is spent. The run then stops, keeps its rows and can be resumed.",
    )
    with figures:
        ahead = forecast.wait_for(options)
        _figures(ahead)
    unpriced = unpriced_models(ahead) if options.budget is not None else []
    prices = {model: _price_fields(model) for model in unpriced}
    with st.container(horizontal=True, horizontal_alignment="right"):
        if st.button("Cancel"):
            launcher(editor).ask(None)
            st.rerun()
        confirmed = st.button("Start the run", type="primary", icon=":material/play_arrow:")
    if confirmed and (lacking := [model for model, price in prices.items() if price is None]):
        show_error(f"A budget cannot be kept without the price of {listed(lacking)}. Enter it, or clear the budget.")
    elif confirmed:
        _save_prices(Connections(plan.place.workspace), {model: price for model, price in prices.items() if price})
        _start(editor, plan, wish, options)


def _figures(ahead: Estimate) -> None:
    with st.container(horizontal=True, wrap=False, key="run-figures"):
        st.metric("Calls", f"{ahead.calls:,}")
        st.metric("Cost", plain(money(ahead.cost)))
        st.metric("Time", duration(ahead.seconds))
    notes = [f"An estimate for {count(ahead.rows, 'row')}."]
    if ahead.cached:
        notes.append(f"The cache already holds {count(ahead.cached, 'more answer')}.")
    if ahead.unpriced:
        notes.append(f"No price is known for {listed(ahead.unpriced)}.")
    st.caption(plain(" ".join(notes)))


def _price_fields(model: str) -> tuple[float, float] | None:
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"Price of **{plain(model)}**, in US dollars per million tokens")
        with st.container(horizontal=True, wrap=False):
            price_in, price_out = (
                st.number_input(side, 0.0, value=None, format="%g", key=f"price-{side}-{model}")
                for side in ("Tokens in", "Tokens out")
            )
    return None if price_in is None or price_out is None else (price_in, price_out)


def _save_prices(connections: Connections, prices: dict[str, tuple[float, float]]) -> None:
    for model, price in prices.items():
        prefix, _, name = model.partition("/")
        if connection := connections.get(prefix):
            connections.save(replace(connection, prices=connection.prices | {name: price}))

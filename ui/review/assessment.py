"""How far the evaluator agrees with the labels, and where it does not."""

import streamlit as st

from proofboard.engine.analysis.intervals import Estimate
from proofboard.engine.analysis.review.agreement import Agreement
from proofboard.engine.analysis.review.columns import label_columns
from proofboard.engine.analysis.review.review import Assessment, Review
from proofboard.engine.errors import UserError
from proofboard.engine.wording import count, percent
from proofboard.ui.results.address import bound, choice
from proofboard.ui.results.memory import remembered
from proofboard.ui.review.choosing import step_button
from proofboard.ui.review.disagreements import disagreements
from proofboard.ui.review.labelling import remembered_sample
from proofboard.ui.text import plain, show_info, show_warning


def assess_labels(review: Review) -> None:
    assessment = review.assess_labels(remembered_sample(review))
    if assessment.agreement is None and not assessment.examples:
        show_info("No row of this run has a label yet. Label some, or use a column that holds labels.")
        step_button("Start labelling", "label")
        return
    if rules := review.earlier_rules():
        show_warning(
            f"Some labels were given when the rule was: {rules[0]}\n"
            "If the evaluator now asks about something else, delete the labels and start again."
        )
    _figures(review, assessment)
    disagreements(review, assessment.disagreements, own_labels=True)
    with st.popover("Delete the labels", type="tertiary", icon=":material/delete:"):
        st.write(plain(f"All your labels for {review.evaluator.name} in this flow go, in every run."))
        st.button("Delete for good", type="primary", on_click=review.labels.clear)


def assess_column(review: Review) -> None:
    columns = remembered(label_columns, review.run, review.evaluator)
    column = choice("labels", ["", *columns])
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    controls.selectbox(
        "Column that holds the labels",
        columns,
        index=None,
        placeholder="Choose a column",
        width=440,
        **bound("labels", column or None, lambda chosen: st.query_params.update(labels=chosen or "")),
    )
    if not column:
        st.caption(
            "It can hold true and false, yes and no, pass and fail, 1 and 0, or scores. Blank cells are left out."
        )
        return
    key = f"mark-{review.run.id}-{review.evaluator.id}-{column}"
    try:
        with st.spinner("Reading the labels…"):
            assessment = review.assess_column(column, st.session_state.get(key))
    except UserError as error:
        show_warning(error)
        return
    if assessment.pass_mark is not None:
        worst, best = review.evaluator.score_range
        label = f"A label passes at {'or above' if best > worst else 'or below'}"
        controls.number_input(label, value=float(assessment.pass_mark), step=0.5, format="%g", key=key, width=220)
    if assessment.agreement is None and not assessment.examples:
        show_info("This column is blank in every row that was scored. Choose another one.")
    else:
        _figures(review, assessment)
        st.caption("If only some rows have a label, the corrected rate holds only if they were picked at random.")
        disagreements(review, assessment.disagreements, own_labels=False)


def _figures(review: Review, assessment: Assessment) -> None:
    if agreement := assessment.agreement:
        st.markdown(f"**{plain(agreement.sentence(review.evaluator.name))}**")
        with st.container(horizontal=True, gap="xsmall"):
            _agreement_figures(agreement)
            _rate("Pass rate by the evaluator", assessment.rate, "Over all the rows of this target.")
            how = "The pass rate to expect if every row were labelled: it allows for the mistakes that the labels show."
            _rate("Corrected pass rate", assessment.corrected, how)
    if notes := assessment.notes():
        st.caption(plain(" ".join(notes)))


def _agreement_figures(agreement: Agreement) -> None:
    _rate("Agreement", agreement.share, f"The share of the {count(agreement.rows, 'label')} that it agrees with.")
    kappa = "–" if agreement.kappa is None else f"{agreement.kappa:.2f}"
    meaning = "Agreement beyond chance: 1 is perfect, and 0 is what guessing gets."
    _figure("Cohen's kappa", kappa, agreement.kappa_in_words, meaning)
    if agreement.rank_correlation is not None:
        meaning = "Whether both put the rows in the same order: 1 is the same order, and 0 no relation."
        _figure("Rank correlation", f"{agreement.rank_correlation:.2f}", "of the scores", meaning)


def _rate(title: str, rate: Estimate | None, meaning: str) -> None:
    below = f"likely {percent(rate.low)} to {percent(rate.high)}" if rate else "needs more labels"
    _figure(title, percent(rate.value if rate else None), below, meaning)


def _figure(title: str, value: str, below: str, meaning: str) -> None:
    with st.container(border=True, gap=None):
        st.metric(title, value, help=meaning)
        st.caption(below)

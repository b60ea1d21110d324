"""The samples."""

import streamlit as st

from proofboard.engine.flow.library import Sample, sample_with_data, samples
from proofboard.engine.workspace import Workspace
from proofboard.ui.flows.arrival import open_sample
from proofboard.ui.flows.chain import node_chips
from proofboard.ui.text import plain


def sample_gallery(workspace: Workspace) -> None:
    with st.container(gap="xsmall"):
        st.subheader("Start from a sample")
        st.caption("You get a copy of your own, with its data. Those that need no key run on this computer.")
        grid = st.grid(4, min_column_width=290)
        chosen = [sample for number, sample in enumerate(samples()) if _card(grid, sample, is_first=number == 0)]
    if chosen:
        open_sample(sample_with_data(chosen[0], workspace), workspace)


def _card(grid: st.delta_generator.DeltaGenerator, sample: Sample, *, is_first: bool) -> bool:
    with grid.container(border=True, height="stretch", gap="xsmall", key=f"sample-{sample.path.stem}"):
        st.markdown(f"**{plain(sample.flow.name)}**")
        st.caption(plain(sample.flow.description))
        st.space("stretch")
        node_chips(spec.type for spec in sample.flow.nodes)
        with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
            if sample.keyless:
                st.badge("No key needed", icon=":material/check:", color="green")
            else:
                st.badge("Uses your models", icon=":material/key:", color="gray")
            return st.button(
                "Start here" if is_first else "Open",
                type="primary" if is_first else "secondary",
                size="medium",
                key=f"open-{sample.path.stem}",
            )

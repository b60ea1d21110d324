"""Choosing a dataset's cases: an upload, pasted cells or a typed grid, with a preview that can be corrected."""

from proofboard.ui.data_input.panel import data_input

__all__ = ["data_input"]

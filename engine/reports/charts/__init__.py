"""Plotly figures, as plain dictionaries, for the page and the HTML report alike."""

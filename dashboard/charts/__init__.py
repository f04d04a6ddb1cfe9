"""Plotly figures, as plain dictionaries, from the parts of a saved run."""

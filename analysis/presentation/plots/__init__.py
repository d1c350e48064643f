"""The Plotly figures that an analysis gives a notebook."""

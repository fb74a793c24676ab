"""From recipes to cases: families, covering arrays, drawn data and the user's own."""

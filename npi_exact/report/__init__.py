"""Results as text, JSON, CSV, Markdown, LaTeX, HTML and figures. Users' names stay text."""

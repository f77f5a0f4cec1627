"""Pages, templates, styles and the editor."""

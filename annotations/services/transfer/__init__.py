"""Annotations out of a project, and into it."""

"""Replays, projects, annotations, agreement and jobs."""

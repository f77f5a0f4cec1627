"""Moved to `labelr.server.children`."""

from labelr.server.children import die, when_gone

__all__ = ["die", "when_gone"]

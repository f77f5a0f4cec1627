"""Data that earlier releases wrote, which every later one must open. Never change a release's."""

"""The tables behind `labelr.read`, `labelr.open_project` and `labelr export --format tables`."""

"""What Labelr does with replays and annotations. Pages, API, commands and tasks call these."""

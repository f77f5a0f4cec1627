"""What keeps an installation running: health, metrics and housekeeping."""

"""Backups. One is a zip of an SQLite database and the stored files, whichever database it came
from, so a later release opens it as it opens an old data folder: by migrating it."""

from labelr.backup.archive import back_up, restore

__all__ = ["back_up", "restore"]

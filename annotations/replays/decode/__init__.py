"""From the bytes of a file to its metadata and to arrays of events."""

"""Names for the numbers in a replay: its units, upgrades and abilities."""

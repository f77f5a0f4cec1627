"""What players of a level have at each minute, and the targets that follow for one player."""

"""From games to facts, and from many games to answers. No Django."""

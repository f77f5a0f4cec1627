"""Questions about one person across their games, asked through search and compare."""

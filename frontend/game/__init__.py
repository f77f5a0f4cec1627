"""What the game page and its map are drawn from."""

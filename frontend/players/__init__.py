"""What the player's page takes from the league model, and its charts."""

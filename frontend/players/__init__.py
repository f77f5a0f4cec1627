"""What a player's pages take from the models: their level, progress and targets."""

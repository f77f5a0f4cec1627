"""Questions across games: search, compare and openings, on small tables of facts."""

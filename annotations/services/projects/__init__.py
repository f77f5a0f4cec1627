"""Projects and what they are made of: layers, labels and guides."""

"""Claims about arbitrary events, densities and random variables."""

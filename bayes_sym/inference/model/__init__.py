"""Parse and validate a user's model and data."""

"""Rules that explain a failing step, so that it is reported as a warning and not as an error."""

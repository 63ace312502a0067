"""Errors, timeouts, precision and the process pool."""

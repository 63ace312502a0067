"""Confirm a step with the engine, or collect the forms in which it fails."""

"""The normal form: a rational function whose generators stand for atoms."""

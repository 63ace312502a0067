"""Rewrite informal notation. It is tried only if an answer has no definite mark, so it needs no hints."""

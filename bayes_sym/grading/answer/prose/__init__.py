"""Find the mathematics in a sentence. It is tried only where an answer cannot be read as formulas."""

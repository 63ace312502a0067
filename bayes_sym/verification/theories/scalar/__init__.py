"""The theory of real scalars, sequences and moments of random variables."""

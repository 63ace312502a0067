"""Global maximization in one and in several variables."""

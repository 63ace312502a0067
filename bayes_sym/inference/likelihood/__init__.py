"""The likelihood of a sample, its maximum, and the results that need no prior."""

"""Models with several samples, groups, hierarchical priors, censoring, integer parameters or vectors; and queries."""

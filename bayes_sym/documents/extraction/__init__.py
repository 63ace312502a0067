"""Extract formulas from source files and split them into statements. Nothing here parses mathematics."""

"""`derive`, and the dispatch from each result's name to its derivation."""

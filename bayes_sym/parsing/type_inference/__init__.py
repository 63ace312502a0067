"""Type inference: the one pass, between the grammar and the engine, that decides what each name of a problem is."""

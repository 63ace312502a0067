"""SymPy, run in a worker process. Only `tasks` and the translation of trees import it."""

"""The grammar, one construct a module. Each module exports a `GRAMMAR` of rules, which `parser.py` merges."""

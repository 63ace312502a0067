"""Rewrite what students type (code, loose names, units, sets) in the notation that the parser reads."""

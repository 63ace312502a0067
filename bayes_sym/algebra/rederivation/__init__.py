"""The SymPy pass: SymPy computes the right side of a conclusion from its left side and the assumptions alone.

`records` is imported by the caller. The other modules import SymPy, and run in the worker process.
"""

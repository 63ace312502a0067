"""The expression tree, its types, the context of declarations and assumptions, and the function registry."""

"""Parse the statements of a document, and index its definitions, ranges and types by scope."""

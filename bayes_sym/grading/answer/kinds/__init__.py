"""The kinds of answer, one module each. `registry.KINDS` lists them."""

"""The file name suffixes of the documents that the audit reads."""

SUFFIXES = (".md", ".markdown", ".qmd", ".rmd", ".tex", ".ipynb")

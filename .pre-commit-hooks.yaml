- id: bayes-sym-audit
  name: bayes-sym audit
  description: Find slips in the equations of Markdown, Quarto, R Markdown, LaTeX and Jupyter files.
  entry: bayes-sym audit
  language: python
  files: (?i)\.(md|markdown|qmd|rmd|tex|ipynb)$
  require_serial: true  # a file that another includes is audited once, with that one's macros

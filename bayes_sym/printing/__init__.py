"""Print expressions as plain text, LaTeX and MathML."""

from bayes_sym.printing import functions, matrices, operators, probability, statements, values
from bayes_sym.printing.assumptions import assumptions_to_latex, assumptions_to_text
from bayes_sym.printing.latex import to_latex
from bayes_sym.printing.registry import PRINTERS
from bayes_sym.printing.text import to_text

PRINTERS.update(functions.PRINTERS)
PRINTERS.update(matrices.PRINTERS)
PRINTERS.update(operators.PRINTERS)
PRINTERS.update(probability.PRINTERS)
PRINTERS.update(statements.PRINTERS)
PRINTERS.update(values.PRINTERS)

__all__ = ["assumptions_to_latex", "assumptions_to_text", "to_latex", "to_text"]

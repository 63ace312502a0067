"""The result types, and their construction from formulas and numeric values."""

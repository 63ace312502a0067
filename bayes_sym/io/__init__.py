"""File input and output: text, spreadsheets and atomic writes."""

"""From the text of an answer or a reference to statements, values and labels."""

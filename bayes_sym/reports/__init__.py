"""Render derivations, audits and grades as Markdown, LaTeX, HTML and PDF."""

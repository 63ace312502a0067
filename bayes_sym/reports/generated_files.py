"""Recognize generated files that carry no signature: figures, and the audit and class pages of release 0.1."""

import re
from pathlib import Path

from bayes_sym.io.output import has_signature

_UNSIGNED_PATTERNS = {
    # The security policy and a color variable of base.html.j2.
    ".html": rb"<!DOCTYPE html>.{0,400}default-src 'none'; style-src 'unsafe-inline'; img-src data:.*?--good-wash:",
    # A feedback page or a class summary.
    ".md": rb"# [^\n]*\n\s*(?:[^\n]*: \*\*[\d.]+ of [\d.]+ points\*\*|\d+ students, from a [\w ]+ sheet\.)",
    # Matplotlib's output, without the creator metadata that it writes by default.
    ".svg": rb'(?!.*<dc:creator>).*<g id="figure_1">',
    ".pdf": rb"(?!.*/Producer)%PDF-1\.4\n%\xac\xdc \xab\xba",
}


def is_generated_file(path: Path) -> bool:
    """Return whether bayes-sym generated the page or figure at `path`."""
    if has_signature(path):
        return True
    pattern = _UNSIGNED_PATTERNS.get(path.suffix.lower(), _UNSIGNED_PATTERNS[".html"])
    return re.match(pattern, path.read_bytes(), re.DOTALL) is not None

"""Compile LaTeX to PDF with the pdflatex on the PATH."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from bayes_sym.io.output import write_output_files
from bayes_sym.runtime.errors import InputError

_MAX_PASSES = 3
_PASS_TIMEOUT = 300


def find_pdflatex() -> str:
    program = shutil.which("pdflatex")
    if program is None:
        raise InputError(
            "a PDF needs pdflatex, which is not on the PATH; install TeX Live "
            "(on Debian or Ubuntu, texlive-latex-recommended), or choose another format"
        )
    return program


def compile_pdf(source: str, figures: Mapping[str, bytes]) -> tuple[bytes, str]:
    """Compile `source` with `figures` in a temporary directory. Return the PDF and pdflatex's log."""
    command = [find_pdflatex(), "-no-shell-escape", "-interaction=batchmode", "-halt-on-error", "report.tex"]
    environment = {"SOURCE_DATE_EPOCH": "0", **os.environ, "max_print_line": "1000"}
    with TemporaryDirectory() as build_directory:
        write_output_files(build_directory, {"report.tex": source.encode(), **figures})
        for _ in range(_MAX_PASSES):
            try:
                process = subprocess.run(
                    command,
                    cwd=build_directory,
                    env=environment,
                    input=b"",
                    capture_output=True,
                    timeout=_PASS_TIMEOUT,
                )
            except subprocess.TimeoutExpired:
                raise InputError(f"pdflatex did not finish in {_PASS_TIMEOUT} seconds") from None
            log_file, pdf_file = Path(build_directory, "report.log"), Path(build_directory, "report.pdf")
            log = (log_file.read_bytes() if log_file.exists() else process.stderr).decode(errors="replace")
            if process.returncode or not pdf_file.exists():
                cause = " ".join(re.findall(r"^(?:!|l\.\d+) .*", log, re.MULTILINE)[:2]) or log[-300:].strip()
                raise InputError(f"pdflatex could not compile the report: {cause}")
            if not re.search(r"Rerun (to get|LaTeX)", log):
                break
        return pdf_file.read_bytes(), log

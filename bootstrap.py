"""Run the project from a fresh clone, with only Python installed.

    python3 bootstrap.py report    write the reports (any other `bayes-sym` command works too)
    python3 bootstrap.py test      run the tests (further arguments go to pytest)

The first run installs the project and its dependencies into .venv/.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PARALLEL_OPTIONS = ["-n", "logical", "--maxprocesses", "4", "--dist", "loadfile"]  # a file's tests share slow fixtures


def install_project(requirement: str) -> None:
    """Install once, and again whenever pyproject.toml changes or the clone moves."""
    stamp_path = VENV / f"installed{requirement}"
    expected_stamp = bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    if stamp_path.exists() and stamp_path.read_bytes() == expected_stamp:
        return
    print(f"Installing into {VENV} ...", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", requirement]
    subprocess.run(pip, cwd=ROOT, stdout=sys.stderr, check=True)
    stamp_path.write_bytes(expected_stamp)


def main(arguments: "list[str]") -> "int | str":
    if sys.version_info < (3, 11):  # noqa: UP036
        return f"bayes-sym needs Python 3.11 or later; this is {sys.version.split()[0]}."
    if not arguments:
        return __doc__
    testing = arguments[0] == "test"
    try:
        install_project(".[test]" if testing else ".")
    except subprocess.CalledProcessError:
        return "The installation failed; the cause is shown above."
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", *PARALLEL_OPTIONS, *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "bayes_sym", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

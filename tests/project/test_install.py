"""An installed copy works away from the checkout. Nothing is downloaded: the dependencies are borrowed."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx
import pytest

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]


def get_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "GIT_"))}


def run(*command, directory):
    environment = get_environment()
    process = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True, timeout=300)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def build_wheel(source):
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", "dist", ".", directory=source)
    return next(source.glob("dist/*.whl"))


def create_git_url(source):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "--no-verify", "-m", "All"]):
        run("git", *arguments, directory=source)
    return f"git+{source.as_uri()}"


def check_server(command, directory):
    arguments = [command, "serve", "--port=0", "--jobs=1", "--json"]
    with subprocess.Popen(arguments, cwd=directory, env=get_environment(), stdout=subprocess.PIPE) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                assert all(client.get(path).is_success for path in ("", "page.css", "page.js", "reports/product-rule"))
                assert client.post("api/check", json={"reference": "2x", "answer": "x + x"}).json()["mark"] == "correct"
        finally:
            process.terminate()


@pytest.mark.slow
@pytest.mark.parametrize("package", [build_wheel, create_git_url])
def test_verify_report_and_serve_run_outside_the_checkout(package, tmp_path):
    source, environment_directory, working_directory = tmp_path / "source", tmp_path / "venv", tmp_path / "work"
    for name in ("bayes_sym", "derivations", "templates"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    venv.create(environment_directory, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": environment_directory, "platbase": environment_directory})
    Path(paths["purelib"], "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    python, command = Path(paths["scripts"], "python"), Path(paths["scripts"], "bayes-sym")
    run(
        python, *PIP[1:], "install", *OFFLINE, "--ignore-installed", "--no-compile", package(source), directory=tmp_path
    )
    shutil.rmtree(source)
    working_directory.mkdir()

    script = "import bayes_sym.derivations as d, bayes_sym.templates as t; print(d.__file__, t.__file__)"
    assert run(python, "-c", script, directory=working_directory).count(str(environment_directory)) == 2
    assert run(command, "verify", "binomial-mle", directory=working_directory).startswith("proved")
    run(command, "report", "product-rule", directory=working_directory)
    assert {"index.md", "report.tex", "report.html"} <= {path.name for path in (working_directory / "output").iterdir()}
    check_server(command, working_directory)

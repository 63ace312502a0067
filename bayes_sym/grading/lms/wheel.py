"""Build a wheel from the installed package, without a source tree, build backend or network."""

from __future__ import annotations

import io
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Container, Mapping
from hashlib import sha256
from importlib import import_module, metadata
from pathlib import Path

# In an editable install, the last two packages are outside the directory of the first.
_PACKAGES = ("bayes_sym", "bayes_sym.derivations", "bayes_sym.templates")


def build_wheel() -> tuple[str, bytes]:
    """Return the file name and the content of the wheel."""
    distribution = metadata.distribution("bayes-sym")
    members = {}
    for package in _PACKAGES:
        directory = Path(import_module(package).__path__[0])
        for path in sorted(directory.rglob("*")):
            parts = path.relative_to(directory).parts
            if path.is_file() and not any(part == "__pycache__" or part.startswith(".") for part in parts):
                members["/".join((*package.split("."), *parts))] = path.read_bytes()

    stem = f"bayes_sym-{distribution.version}"
    fields = [
        ("Metadata-Version", "2.1"),
        *((n, distribution.metadata[n]) for n in ("Name", "Version", "Requires-Python")),
    ]
    fields += [
        ("Requires-Dist", requirement) for requirement in distribution.requires or () if "extra ==" not in requirement
    ]
    scripts = distribution.entry_points.select(group="console_scripts")
    for name, text in {
        "METADATA": "".join(f"{field}: {value}\n" for field, value in fields),
        "WHEEL": "Wheel-Version: 1.0\nGenerator: bayes-sym\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\n" + "".join(f"{script.name} = {script.value}\n" for script in scripts),
    }.items():
        members[f"{stem}.dist-info/{name}"] = text.encode()

    record = f"{stem}.dist-info/RECORD"
    rows = [f"{name},sha256={_compute_digest(content)},{len(content)}\n" for name, content in members.items()]
    members[record] = "".join([*rows, f"{record},,\n"]).encode()
    return f"{stem}-py3-none-any.whl", build_zip(members)


def _compute_digest(content: bytes) -> str:
    return urlsafe_b64encode(sha256(content).digest()).rstrip(b"=").decode()


def build_zip(members: Mapping[str, bytes], executable: Container[str] = ()) -> bytes:
    """Return a reproducible archive of `members`, with Unix execute permission for the names in `executable`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix
            entry.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()

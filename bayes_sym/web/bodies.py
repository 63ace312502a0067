"""Read and validate the body of a request, within its size limit."""

from __future__ import annotations

import json
from collections.abc import Sequence

from starlette.exceptions import HTTPException
from starlette.requests import Request

from bayes_sym.runtime.errors import InputError
from bayes_sym.web.forms import Fields

MAX_JSON_BYTES = 256_000
MAX_DOCUMENT_BYTES = 10_000_000


async def read_body(request: Request, max_bytes: int) -> bytes:
    """Return the body of `request`. Raise status 413 as soon as it is known to exceed `max_bytes`."""
    too_large = HTTPException(413, f"the request is larger than {max_bytes // 1000:,} kB")
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > max_bytes:
            raise too_large
    return bytes(body)


async def read_fields(request: Request, names: Sequence[str]) -> Fields:
    """Return the text of each of `names` in the JSON body. A list of texts becomes lines, and a missing key ""."""
    try:
        record = json.loads(await read_body(request, MAX_JSON_BYTES))
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError("the body must be a JSON object")
    if unknown_names := [name for name in record if name not in names]:
        raise InputError(f"unknown key {unknown_names[0][:80]!r}; the keys are {', '.join(names)}")
    return {name: _convert_to_text(name, record.get(name, "")) for name in names}


def _convert_to_text(name: str, value: object) -> str:
    lines: list = value if isinstance(value, list) else [value]
    if not all(isinstance(line, str) for line in lines):
        raise InputError(f"`{name}` must be text, or a list of texts")
    return "\n".join(lines)

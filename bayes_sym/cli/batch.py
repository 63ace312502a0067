"""`--batch`: read one JSON request a line and print one reply a line, continuing after an invalid line."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from typing import Any

from bayes_sym.cli.output import BAD_INPUT, Reply, get_worst_status, print_reply
from bayes_sym.io.files import translate_file_errors
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.process_pool import map_chunks

Request = dict[str, Any]
RequestHandler = Callable[[Request, Namespace], Reply]
ChunkHandler = Callable[[list[Request], Namespace], list[Reply | None]]

MAX_LINE_BYTES = 64_000_000


def run_batch(
    options: Namespace,
    handle_request: RequestHandler,
    create_error_record: Callable[[str], dict[str, Any]],
    chunk: int = 1,
    handle_chunk: ChunkHandler | None = None,
) -> int:
    """Handle each line of `options.batch` and return the worst exit status.

    If `handle_request` raises an exception, `create_error_record(message)` gives the reply's record.
    `handle_chunk` first gets up to `chunk` requests together, and leaves those with the reply `None` to it.
    """
    is_interactive = not _is_regular_file(options.batch)  # the writer of a pipe may wait for each reply
    respond = partial(_handle_lines, handle_request, handle_chunk, create_error_record, options)
    is_sequential = options.jobs <= 1 and (is_interactive or not handle_chunk)
    replies = map_chunks(respond, _read_lines(options.batch), options.jobs, 1 if is_sequential else chunk)
    return get_worst_status(print_reply(reply, options, flush=is_interactive) for reply in replies)


def _is_regular_file(path: str) -> bool:
    return sys.stdin.seekable() and not sys.stdin.isatty() if path == "-" else os.path.isfile(path)


def get_text(request: Request, key: str, default: str | None = None) -> str:
    """Return the string at `key`, or `default` if the key is absent. A JSON number keeps its source text."""
    value = request.get(key)
    if value is None:
        if default is None:
            raise InputError(f'the key "{key}" is missing')
        return default
    return _require_text(value, key)


def get_text_list(request: Request, key: str) -> tuple[str, ...]:
    """Return the strings at `key`, which may be absent, a single value or a list."""
    value = request.get(key)
    values = () if value is None else value if isinstance(value, list) else (value,)
    return tuple([_require_text(item, key) for item in values])


def _require_text(value: object, key: str) -> str:
    if not isinstance(value, str):
        raise InputError(f'"{key}" must hold text or a number, not {json.dumps(value)[:40]}')
    return str(value)


class _Number(str):
    """The source text of a JSON number, so that 0.10 stays exact and keeps its digits."""


_DECODER = json.JSONDecoder(parse_int=_Number, parse_float=_Number, parse_constant=str)


def _read_lines(path: str) -> Iterator[tuple[int, bytes]]:
    with (
        translate_file_errors("read", path),
        nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file,
    ):
        for line_number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES + 1), b""), 1):
            remainder = line
            while len(remainder) > MAX_LINE_BYTES and not remainder.endswith(b"\n"):
                remainder = file.readline(MAX_LINE_BYTES + 1)
            if not line.isspace():
                yield line_number, line


def _parse_request(line: bytes) -> Request:
    if len(line) > MAX_LINE_BYTES:
        raise InputError(f"longer than the limit of {MAX_LINE_BYTES:,} bytes")
    try:
        request = _DECODER.decode(line.decode(json.detect_encoding(line), "surrogatepass"))
        if not isinstance(request, dict):
            raise InputError("expected a JSON object")
        if "id" in request and type(request["id"]) is not str:
            request["id"] = json.loads(line, parse_constant=str)["id"]  # echoed with its own type
    except json.JSONDecodeError as error:
        raise InputError(f"not JSON: {error.msg} at character {error.pos + 1}") from None
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except ValueError as error:
        raise InputError(str(error)) from None
    return request


def _handle_lines(
    handle_request: RequestHandler,
    handle_chunk: ChunkHandler | None,
    create_error_record: Callable[[str], dict[str, Any]],
    options: Namespace,
    numbered_lines: list[tuple[int, bytes]],
) -> list[Reply]:
    requests: list[Request] = []
    errors: dict[int, Exception] = {}
    for line_number, line in numbered_lines:
        try:
            requests.append(_parse_request(line))
        except Exception as error:  # reported below
            requests.append({})
            errors[line_number] = error
    early_replies = handle_chunk(requests, options) if handle_chunk else [None] * len(requests)
    replies = []
    for (line_number, _), request, reply in zip(numbered_lines, requests, early_replies, strict=True):
        try:
            if line_number in errors:
                raise errors[line_number]
            record, text, status = reply or handle_request(request, options)
        except Exception as error:  # one line must not abort the batch
            cause = str(error) if isinstance(error, InputError) else f"internal error ({error!r})"
            message = f"line {line_number}: {cause}"
            record, text, status = {**create_error_record(message), "error": message}, f"error: {cause}", BAD_INPUT
        if "id" in request:
            replies.append(Reply({"id": request["id"], **record}, f"{request['id']}: {text}", status))
        else:
            replies.append(Reply(record, f"line {line_number}: {text}", status))
    return replies

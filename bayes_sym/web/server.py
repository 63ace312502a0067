"""`serve`: bind a socket, and run the application on it."""

from __future__ import annotations

import errno
import socket
import threading
from collections.abc import Iterable

from bayes_sym.io.files import PathLike
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT, MAX_DEFAULT_JOBS

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000
_MAX_PORT = 65535
_MAX_CONNECTIONS = 2000


class Server:
    """A running server, which accepts requests at `url` until `close` is called or its `with` block ends."""

    def __init__(
        self, assignment: PathLike | None, host: str, port: int, allowed_hosts: Iterable[str], jobs: int, timeout: float
    ) -> None:
        import uvicorn

        from bayes_sym.web.application import Application, load_practice
        from bayes_sym.web.guard import Guard, HostPolicy

        practice = None if assignment is None else load_practice(assignment, timeout)
        listener = _open_listener(host, port)
        self.url = _format_url(host, listener)
        self._application = Application(practice, jobs, timeout)
        config = uvicorn.Config(
            Guard(self._application.router, HostPolicy(host, allowed_hosts)),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            limit_concurrency=_MAX_CONNECTIONS,
            timeout_graceful_shutdown=1,
        )
        self._uvicorn = uvicorn.Server(config)
        # In a thread of its own, the event loop cannot conflict with a notebook's.
        self._thread = threading.Thread(target=self._uvicorn.run, args=([listener],), daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Block until the server is interrupted, and then close it."""
        with self:
            while self._thread.is_alive():
                self._thread.join(0.5)  # on Windows, a join without a timeout ignores Ctrl+C

    def close(self) -> None:
        self._uvicorn.should_exit = True
        self._application.close()
        self._thread.join()

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Server at {self.url}>"


def serve(
    assignment: PathLike | None = None,
    *,
    host: str = DEFAULT_HOST,
    port: int = DEFAULT_PORT,
    allowed_hosts: Iterable[str] | str = (),
    jobs: int = MAX_DEFAULT_JOBS,
    timeout: float = DEFAULT_TIMEOUT,
    block: bool = True,
) -> Server:
    """Serve the page, or the practice page of the file `assignment`. A `port` of 0 selects a free one.

    With `block`, print the address and run until interrupted. Without it, return the running server.
    """
    if jobs < 1:
        raise InputError(f"`jobs` must be at least 1, not {jobs}")
    host_names = [allowed_hosts] if isinstance(allowed_hosts, str) else allowed_hosts
    server = Server(assignment, host, port, host_names, jobs, timeout)
    if block:
        print(f"Serving at {server.url}", flush=True)
        server.wait()
    return server


def _open_listener(host: str, port: int) -> socket.socket:
    if not host or not 0 <= port <= _MAX_PORT:
        raise InputError(f"the host must not be empty, and the port must be from 0 to {_MAX_PORT}")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is in use; choose another with --port, or 0 for any free one") from None
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    # Connections inherit this. Without it, each response waits 40 ms between its headers and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _format_url(host: str, listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    name = socket.gethostname() if address in ("0.0.0.0", "::") else host
    return f"http://{f'[{name}]' if ':' in name else name}:{port}/"

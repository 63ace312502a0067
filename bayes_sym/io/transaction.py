"""Replace a set of files in one directory as a transaction.

New contents are written to `new/` in a staging directory. The commit moves the existing files to `old/`, renames
`old/` to `replaced/`, and moves the new files to their targets. Old and new files are thus never visible together.
After a crash, `recover_transactions` rolls back if `old/` exists, and rolls forward if `replaced/` does.
"""

import os
import shutil
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from bayes_sym.io.files import Content, PathLike, translate_file_errors
from bayes_sym.runtime.errors import InputError

_STAGING_PREFIX = ".bayes-sym-staging-"
_TERMINATION_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Transaction:
    """A context manager that leaves `directory` unchanged unless `commit` succeeds."""

    def __init__(self, directory: PathLike) -> None:
        self.directory = Path(directory)
        self._staging_directory = self.directory / f"{_STAGING_PREFIX}{os.urandom(6).hex()}"
        self._created_directories: list[Path] = []
        self._staged_names: dict[str, None] = {}  # an ordered set
        self._lock_file: IO[bytes] | None = None

    def __enter__(self) -> "Transaction":
        recover_transactions(self.directory)
        with translate_file_errors("write to", self.directory):
            self._create_directory(self.directory)
            self._staging_directory.mkdir()
            self._lock_file = _acquire_lock(self._staging_directory)
        return self

    def __exit__(self, *_: object) -> None:
        if self._lock_file:
            self._lock_file.close()
        with suppress(OSError):  # the next transaction retries
            _finish_transaction(self._staging_directory)
        for directory in reversed(self._created_directories):
            with suppress(OSError):
                directory.rmdir()

    def resolve_name(self, name: str) -> Path:
        """Return the path of `name` in the directory. Raise `InputError` if it is outside the directory."""
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise InputError(f"cannot write {name}: the path is outside {self.directory}")
        return self.directory / name

    def stage_file(self, name: str, content: Content) -> None:
        """Stage `content` as the file `name`, with the permissions of the file it replaces. Text is saved as UTF-8."""
        target = self.resolve_name(name)
        staged_path = self._staging_directory / "new" / name
        with translate_file_errors("write", target):
            if target.exists() and not target.is_file():
                raise OSError("it is not a regular file")
            self._create_directory(target.parent)
            staged_path.parent.mkdir(parents=True, exist_ok=True)
            with staged_path.open("wb") as file:
                if target.exists():
                    shutil.copymode(target, staged_path)
                file.write(content.encode("utf-8", "replace") if isinstance(content, str) else content)
        self._staged_names[name] = None

    def commit(self, obsolete_names: Iterable[str] = ()) -> None:
        """Move the staged files to their targets, and delete the files in `obsolete_names`."""
        names = list(dict.fromkeys([*self._staged_names, *obsolete_names]))
        with _defer_termination_signals():
            if names == list(self._staged_names) and len(names) == 1 and not self.resolve_name(names[0]).is_symlink():
                with translate_file_errors("write", self.directory / names[0]):
                    (self._staging_directory / "new" / names[0]).replace(self.directory / names[0])
            else:
                self._back_up_files(names)
                self._install_staged_files()
            self._created_directories.clear()
            shutil.rmtree(self._staging_directory / "replaced", ignore_errors=True)

    def _back_up_files(self, names: Iterable[str]) -> None:
        with translate_file_errors("write to", self.directory):
            (self._staging_directory / "old").mkdir()
        for name in names:
            target = self.resolve_name(name)
            if target.is_file():
                with translate_file_errors("replace", target):
                    is_replaced = name in self._staged_names  # deleting a symlink must not delete its target
                    _move_file(target.resolve() if is_replaced else target, self._staging_directory / "old" / name)

    def _install_staged_files(self) -> None:
        new, old, replaced = (self._staging_directory / name for name in ("new", "old", "replaced"))
        with translate_file_errors("write to", self.directory):
            old.rename(replaced)
        installed_names = []
        try:
            for name in self._staged_names:
                with translate_file_errors("write", self.directory / name):
                    _move_file(new / name, (self.directory / name).resolve())
                installed_names.append(name)
        except InputError:
            with suppress(OSError):
                for name in installed_names:
                    _move_file((self.directory / name).resolve(), new / name)
                replaced.rename(old)
            raise

    def _create_directory(self, directory: Path) -> None:
        if not directory.is_dir():
            if directory.exists():
                raise OSError(f"{directory} is not a directory")
            self._create_directory(directory.parent)
            directory.mkdir(exist_ok=True)
            self._created_directories.append(directory)


def recover_transactions(directory: PathLike) -> None:
    """Roll back or complete each transaction that a killed process left in `directory`."""
    for staging_directory in Path(directory).glob(f"{_STAGING_PREFIX}*"):
        with suppress(OSError):  # it is locked by a running process, or belongs to another user
            _acquire_lock(staging_directory).close()
            _finish_transaction(staging_directory)


def _finish_transaction(staging_directory: Path) -> None:
    """Restore the missing files from `staging_directory`, then delete it. No existing file is overwritten."""
    source_directory = staging_directory / ("new" if (staging_directory / "replaced").exists() else "old")
    for path in list(source_directory.rglob("*")):
        target = (staging_directory.parent / path.relative_to(source_directory)).resolve()
        if not path.is_dir() and not target.exists():
            _move_file(path, target)
    shutil.rmtree(staging_directory)


def _move_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)


def _acquire_lock(staging_directory: Path) -> IO[bytes]:
    """Return an open file that holds the lock on `staging_directory`. Raise `OSError` if it is already held."""
    lock_file = (staging_directory / "lock").open("ab")
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock_file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        lock_file.close()
        raise
    except OSError:
        pass  # the file system does not support locks
    return lock_file


@contextmanager
def _defer_termination_signals() -> Iterator[None]:
    """Deliver SIGINT, SIGTERM and SIGHUP only after the block. Only the main thread can install handlers."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pending: list[int] = []
    handlers = {number: signal.signal(number, lambda n, _: pending.append(n)) for number in _TERMINATION_SIGNALS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
        for signal_number in pending:
            signal.raise_signal(signal_number)

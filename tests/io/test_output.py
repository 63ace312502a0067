import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from bayes_sym.io.output import append_signature, write_output_file, write_output_files
from bayes_sym.io.transaction import Transaction, recover_transactions
from bayes_sym.runtime.errors import InputError

overwrite_files = partial(write_output_files, is_generated=Path.is_file)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions, symlinks and signals")

INTERRUPTED_WRITER = """
import itertools, os, pathlib, shutil, sys
from bayes_sym.io.output import write_output_files
directory, signal_number, fatal_move = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
move, counter = shutil.move, itertools.count()
def move_or_signal(source, target):
    if next(counter) == fatal_move:
        os.kill(os.getpid(), signal_number)
    move(source, target)
shutil.move = move_or_signal
files = {"a.txt": "new", "b.txt": "new"}
write_output_files(directory, files, is_generated=pathlib.Path.is_file, obsolete_names=["obsolete.txt"])
"""
NEW_STATE = {"a.txt": b"new", "b.txt": b"new"}


def snapshot_directory(directory):
    return {
        path.relative_to(directory).as_posix(): path.is_file() and path.read_bytes() for path in directory.rglob("*")
    }


def run_interrupted_writer(directory, signal_number, move_index):
    arguments = map(str, (directory, int(signal_number), move_index))
    assert subprocess.run([sys.executable, "-c", INTERRUPTED_WRITER, *arguments]).returncode == -signal_number


@pytest.fixture
def initial_state(tmp_path):
    write_output_files(tmp_path, {"a.txt": "old", "b.txt": "old", "obsolete.txt": "old"})
    return snapshot_directory(tmp_path)


def test_writes_replaces_and_deletes_files(tmp_path, initial_state):
    files = {"a.txt": "θ\r\n", "x/y/c.bin": b"\0"}
    overwrite_files(tmp_path, files, obsolete_names=["obsolete.txt", "a.txt", "absent"])
    expected = {"a.txt": "θ\r\n".encode(), "b.txt": b"old", "x": False, "x/y": False, "x/y/c.bin": b"\0"}
    assert snapshot_directory(tmp_path) == expected


def test_replaces_only_signed_files(tmp_path, initial_state):
    with pytest.raises(InputError, match="a.txt was not written by bayes-sym"):
        write_output_files(tmp_path, {"c.txt": "new", "a.txt": "new"})
    assert snapshot_directory(tmp_path) == initial_state
    write_output_file(tmp_path / "page.md", append_signature("old", "md"))
    assert write_output_file(tmp_path / "page.md", "new").read_text() == "new"


def test_staging_error_changes_nothing(tmp_path, initial_state):
    with pytest.raises(InputError, match="cannot write .*b.txt is not a directory"):
        overwrite_files(tmp_path, {"a.txt": "new", "new/c.txt": "new", "b.txt/d.txt": "new"})
    assert snapshot_directory(tmp_path) == initial_state


def test_interrupted_generator_changes_nothing(tmp_path, initial_state):
    def generate_files():
        yield "a.txt", "new"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        overwrite_files(tmp_path, generate_files())
    assert snapshot_directory(tmp_path) == initial_state


@pytest.mark.parametrize("failing_index", range(6))
def test_commit_error_is_rolled_back(tmp_path, initial_state, monkeypatch, failing_index):
    move_indices, move = iter(range(99)), shutil.move

    def move_or_fail(source, target):
        if next(move_indices) == failing_index:
            raise PermissionError(13, "Permission denied")
        return move(source, target)

    monkeypatch.setattr(shutil, "move", move_or_fail)
    with pytest.raises(InputError, match="Permission denied"):
        overwrite_files(tmp_path, {"a.txt": "new", "x/c.txt": "new", "b.txt": "new"}, obsolete_names=["obsolete.txt"])
    assert snapshot_directory(tmp_path) == initial_state


@posix_only
@pytest.mark.parametrize("move_index", range(5))
def test_sigkill_never_mixes_versions_and_is_recovered(tmp_path, initial_state, move_index):
    run_interrupted_writer(tmp_path, signal.SIGKILL, move_index)
    assert len({path.read_bytes() for path in tmp_path.glob("*.txt")}) <= 1
    recover_transactions(tmp_path)
    assert snapshot_directory(tmp_path) == (initial_state if move_index < 3 else NEW_STATE)


@posix_only
def test_sigterm_is_deferred_until_commit_ends(tmp_path, initial_state):
    run_interrupted_writer(tmp_path, signal.SIGTERM, 1)
    assert {path.name: path.read_bytes() for path in tmp_path.glob("*.txt")} == NEW_STATE


def test_recovery_skips_running_transaction(tmp_path):
    with Transaction(tmp_path) as transaction:
        transaction.stage_file("a.txt", "new")
        write_output_file(tmp_path / "b.txt", "new")
        transaction.commit()
    assert snapshot_directory(tmp_path) == NEW_STATE


@pytest.mark.parametrize("name", ["../out.txt", "a/../../out.txt"])
def test_rejects_path_outside_directory(tmp_path, name):
    with pytest.raises(InputError, match="outside"):
        write_output_files(tmp_path / "in", {name: "x"})
    assert snapshot_directory(tmp_path) == {}


@posix_only
def test_preserves_permissions_and_symlinks_and_rejects_special_files(tmp_path):
    target = write_output_file(tmp_path / "marks.csv", "old")
    target.chmod(0o600)
    (tmp_path / "link.csv").symlink_to(target)
    overwrite_files(tmp_path, {"link.csv": "new"})
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not a regular file"):
        write_output_file(tmp_path / "pipe", "x")

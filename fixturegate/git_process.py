"""Running git."""

from __future__ import annotations

import contextlib
import os
import subprocess
from collections.abc import Mapping, Sequence

from .errors import FixturegateError
from .limits import MAX_BYTES, too_large


def _start(
    arguments: Sequence[str], folder: str, environment: Mapping[str, str] | None, errors: int
) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            ["git", *arguments],
            cwd=folder,
            env={**os.environ, **environment} if environment else None,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
        )
    except OSError as error:
        raise FixturegateError(f"git cannot be run: {error.strerror}") from None


def run_git(
    *arguments: str, folder: str = ".", environment: Mapping[str, str] | None = None, feed: str = ""
) -> str:
    """Its output, less the last line break. `environment` is added to ours."""
    with _start(arguments, folder, environment, subprocess.PIPE) as process:
        output, complaint = process.communicate(os.fsencode(feed))
    if process.returncode:
        name = next(word for word in arguments if word[0] != "-" and "=" not in word)
        raise FixturegateError(f"git {name} failed: {os.fsdecode(complaint).strip()}")
    return os.fsdecode(output).removesuffix("\n")


class BlobReader:
    """One `git cat-file`, which gives any number of blobs."""

    def __init__(self, folder: str, environment: Mapping[str, str]):
        self._process = _start(["cat-file", "--batch"], folder, environment, subprocess.DEVNULL)
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout

    def read(self, object_id: str) -> bytes:
        """Raises `InputError` past the size limit, and `FixturegateError` if git fails."""
        with contextlib.suppress(BrokenPipeError):
            os.write(self._requests.fileno(), f"{object_id}\n".encode())
        match self._replies.readline().split():
            case [_, b"blob", digits]:
                size = int(digits)
                if size > MAX_BYTES:
                    for start in range(0, size + 1, 2**20):
                        self._replies.read(min(size + 1 - start, 2**20))
                    raise too_large("the file")
                data = self._replies.read(size)
                if self._replies.read(1) == b"\n":
                    return data
        raise FixturegateError(f"git cannot read the blob {object_id}; `git fsck` may say why")

    def close(self) -> None:
        self._process.communicate()

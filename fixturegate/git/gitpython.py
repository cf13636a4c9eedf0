"""Revisions, merge bases and blobs, through GitPython.

Importing GitPython takes about 45 ms, so `Repository` imports this module on first use.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from ..core.errors import FixturegateError, note_caught
from ..core.limits import MAX_BYTES, too_large

try:
    import git
except ImportError as error:  # GitPython runs `git version` while it is being imported.
    if error.name:
        raise
    raise FixturegateError("git cannot be run: it is not on the PATH, or is broken") from None

_BLOBS_PER_PROCESS = 100


class _Blob(git.Git.CatFileContentStream):
    def __del__(self) -> None:
        """GitPython's own version would read the rest of a blob that is too large."""


class _Git(git.Git):
    CatFileContentStream = _Blob

    def _parse_object_header(self, header_line: str) -> tuple[str, str, int]:
        """GitPython's own version refuses the 64-digit ids of a SHA-256 repository."""
        object_id, kind, size = header_line.split()
        return object_id, kind, int(size)


class GitClient:
    """GitPython's command interface for one repository. It must not be shared across a fork.

    `git.Repo` is not used, since it interprets `GIT_DIR` and the like instead of leaving that to
    git. GitPython's exceptions are never passed on, since they quote whole command lines.
    """

    def __init__(self, folder: str, environment: Mapping[str, str]):
        # In a string, GitPython would expand a `$name` that is part of the folder's name.
        self._git = _Git(Path(folder))
        self._git.update_environment(**environment)
        self._blobs_read = 0

    def find_commit(self, revision: str) -> str | None:
        """Return the id of the commit that a revision names, or None."""
        try:
            return str(
                self._git.rev_parse("--verify", "--end-of-options", f"{revision}^{{commit}}")
            )
        except git.GitCommandError:
            return None

    def merge_bases(self, left: str, right: str) -> list[str]:
        """Return the best common ancestors of two commits, with git's own choice first."""
        listing: str = self._git.merge_base("--all", left, right, with_exceptions=False)
        return listing.split()

    def blob(self, object_id: str) -> bytes:
        """Return a blob's content. Raises `InputError`, without reading it, if it is too large."""
        self._blobs_read += 1
        if self._blobs_read % _BLOBS_PER_PROCESS == 0:
            # GitPython never reads git's warnings, and git would stall once they filled the pipe.
            self.close()
        try:
            *_, size, stream = self._git.stream_object_data(object_id)
            if size > MAX_BYTES:
                self.close()
                raise too_large("the file")
            data = stream.read(size)
            if len(data) == size:
                return data
        except (ValueError, OSError, git.GitError) as error:
            note_caught(error)
        self.close()
        raise FixturegateError(f"git cannot read the blob {object_id}; `git fsck` may say why")

    def close(self) -> None:
        """End the `git cat-file` process. Reading another blob starts a new one."""
        self._git.clear_cache()

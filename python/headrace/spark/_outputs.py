"""Outputs that appear whole or not at all.

Each task writes its files under names that only its place decides, so trying it again changes nothing. They
gather in a hidden folder beside the output, which is renamed when the whole job has succeeded.
"""

from __future__ import annotations

import os
import shutil
import stat
import tempfile

from .._errors import HeadraceError, PipelineError

SUCCESS = "_SUCCESS"


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def side_pattern(folder: str, prefix: str, extension: str) -> str:
    """Names a file for every task of every stage, by str.format."""
    return os.path.join(_escaped(folder), prefix + "-{stage:02}-{role}-{partition:05}" + extension)


class Staged:
    """The parts of one output, on their way to a folder, to one file, or with no path to the driver."""

    def __init__(self, path: str | None, is_folder: bool, extension: str, overwrite: bool, beside: str) -> None:
        self._path, self._is_folder = path and os.path.realpath(path), is_folder
        if self._path and is_folder and os.path.exists(self._path):
            self._check_replaceable(self._path, overwrite)
        parent = os.path.dirname(self._path) if self._path else beside
        try:
            if is_folder:
                os.makedirs(parent, exist_ok=True)
            self._private = tempfile.mkdtemp(prefix=".headrace-", dir=parent)
        except OSError as error:
            raise HeadraceError(f"cannot write in {parent}: {error.strerror}") from None
        # A group that may write beside the output, such as the executors', may write the parts.
        self._folder = os.path.join(self._private, "parts")
        os.mkdir(self._folder)
        usual = os.stat(self._folder).st_mode
        for folder in self._private, self._folder:
            os.chmod(folder, stat.S_IMODE(usual | os.stat(parent).st_mode & stat.S_IRWXG))
        self.rows_pattern = os.path.join(_escaped(self._folder), "part-{partition:05}" + extension)
        self.side_pattern = side_pattern(self._folder, "part", extension)

    @staticmethod
    def _check_replaceable(path: str, overwrite: bool) -> None:
        if not os.path.isdir(path):
            raise PipelineError(f"{path} is a file, where the output's folder is to be")
        if os.listdir(path) and not os.path.exists(os.path.join(path, SUCCESS)):
            raise PipelineError(f"{path} holds files that are no job's output\n  Name a new or empty folder.")
        if os.listdir(path) and not overwrite:
            raise PipelineError(f"{path} holds an earlier output\n  Replace it with --overwrite (overwrite=True).")

    def parts(self) -> list[str]:
        """Lists the finished parts. A killed task may have left a hidden one."""
        return [
            os.path.join(self._folder, name) for name in sorted(os.listdir(self._folder)) if name.startswith("part-")
        ]

    def keep_only(self, paths: set[str]) -> None:
        for name in os.listdir(self._folder):
            if (path := os.path.join(self._folder, name)) not in paths:
                os.remove(path)

    def join(self, has_header: bool) -> None:
        """Makes one part of many that are lines of text."""
        first, *others = self.parts()
        with open(first, "ab") as whole:
            for path in others:
                with open(path, "rb") as part:
                    if has_header:
                        part.readline()
                    shutil.copyfileobj(part, whole)
                os.remove(path)

    def commit(self) -> bytes:
        """Puts the output in its place, or returns it if it has none."""
        if self._path is None:
            with open(self.parts()[0], "rb") as file:
                return file.read()
        if self._is_folder:
            with open(os.path.join(self._folder, SUCCESS), "wb"):
                pass
            if os.path.exists(self._path):
                os.rename(self._path, os.path.join(self._private, "earlier"))
            os.rename(self._folder, self._path)
        elif os.path.exists(self._path) and not os.path.isfile(self._path):
            with open(self.parts()[0], "rb") as file, open(self._path, "wb") as pipe:
                shutil.copyfileobj(file, pipe)
        else:
            if os.path.exists(self._path):
                shutil.copymode(self._path, self.parts()[0])
            os.replace(self.parts()[0], self._path)
        return b""

    def discard(self) -> None:
        shutil.rmtree(self._private, ignore_errors=True)

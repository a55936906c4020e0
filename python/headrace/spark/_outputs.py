"""Outputs that appear whole or not at all.

Each task writes its files under names that only its place decides, so trying it again changes nothing. They
gather in a hidden folder beside the output, which is renamed when the whole job has succeeded.
"""

from __future__ import annotations

import json
import os
import shutil
import stat
import tempfile

from .._errors import HeadraceError, PipelineError

SUCCESS = "_SUCCESS"
_LISTING = "headrace_files"
"""The key under which SUCCESS lists the folder's files. Spark and Hadoop write a file of that name too."""


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def side_pattern(folder: str, prefix: str, extension: str) -> str:
    """Names a file for every task of every stage, by str.format."""
    return os.path.join(_escaped(folder), prefix + "-{stage:02}-{role}-{partition:05}" + extension)


def refuse_sharing(path: str, name: str, others: dict[str, str]) -> None:
    """Refuses an output that would replace one of some files, which are given with the words for them."""
    if os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path):
        return  # writing does not replace a FIFO or a device
    for other, words in others.items():
        exist = os.path.exists(path) and os.path.exists(other)
        if os.path.samefile(path, other) if exist else os.path.realpath(path) == os.path.realpath(other):
            raise PipelineError(f"{name} would replace {path}, which {words}\n  Give it a file of its own.")


def _files_in(folder: str) -> set[str]:
    found = set()
    for place, folders, files in os.walk(folder):
        found |= {os.path.relpath(os.path.join(place, name), folder) for name in folders + files}
    return found - {SUCCESS}


def _listed_in(folder: str) -> set[str] | None:
    """Returns what the job that wrote a folder put in it, if one did."""
    try:
        with open(os.path.join(folder, SUCCESS), "rb") as file:
            return set(json.load(file)[_LISTING])
    except (OSError, ValueError, KeyError, TypeError):
        return None


class Staged:
    """The parts of one output, on their way to a folder, to one file, or with no path to the driver."""

    def __init__(
        self, path: str | None, extension: str, main: Staged | None, is_folder: bool = False, overwrite: bool = False
    ) -> None:
        """main is the job's output, where this is another. A file that is to lie in its folder arrives with that."""
        self._path, self._is_folder, self._overwrite = path and os.path.realpath(path), is_folder, overwrite
        self._check_replaceable()
        self._holder = main if main and main._holds(self._path) else None
        self._parent: str = os.path.dirname(self._path) if self._path else os.getcwd()
        if main and (self._holder or not self._path):
            self._parent = main._parent
        parent = self._parent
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

    def _check_replaceable(self) -> None:
        path = self._path
        if not path or not os.path.exists(path):
            return
        if os.path.isdir(path) != self._is_folder:
            found, wanted = ("file", "the output's folder") if self._is_folder else ("folder", "a file")
            raise PipelineError(f"{path} is a {found}, where {wanted} is to be")
        if not self._is_folder or not os.listdir(path):
            return
        if (listed := _listed_in(path)) is None:
            raise PipelineError(f"{path} holds files that no Headrace job wrote\n  Name a new or empty folder.")
        if foreign := _files_in(path) - listed:
            raise PipelineError(
                f"{path} holds {min(foreign)}, which no Headrace job wrote\n  Move it, or name a new or empty folder."
            )
        if not self._overwrite:
            raise PipelineError(f"{path} holds an earlier output\n  Replace it with --overwrite (overwrite=True).")

    def _holds(self, path: str | None) -> bool:
        if not (self._is_folder and self._path and path and path.startswith(self._path + os.sep)):
            return False
        if os.path.relpath(path, self._path).startswith(("part-", SUCCESS)):
            raise PipelineError(f"{path} has a name that the output's own files take\n  Give it another.")
        return True

    def _admit(self, part: str, path: str) -> None:
        place = os.path.join(self._folder, os.path.relpath(path, self._path))
        os.makedirs(os.path.dirname(place), exist_ok=True)
        os.rename(part, place)

    def write(self, content: bytes) -> None:
        """Makes the one part of an output that the driver has."""
        with open(self.rows_pattern.format(partition=0), "wb") as file:
            file.write(content)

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
        if self._holder:
            self._holder._admit(self.parts()[0], self._path)
        elif self._is_folder:
            self._check_replaceable()  # again, since the job may have taken hours
            with open(os.path.join(self._folder, SUCCESS), "w", encoding="utf-8") as marker:
                json.dump({_LISTING: sorted(_files_in(self._folder))}, marker)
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

"""Writing the user's files. No reader sees half of one, and a symbolic link stays one."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pliantd.errors import PliantError

_PRIVATE = 0o600


def write_whole(path: Path, text: str, mode: int = _PRIVATE) -> None:
    """One of pliantd's own files, and its folder if that is missing."""
    with file_errors("write", path):
        path = path.resolve()
        if _is_special(path):
            raise PliantError(f"{path} is not an ordinary file; move it away or name another")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _replace(path, text, mode)


def write_output(path: Path, text: str) -> None:
    """What a command was asked to write, to a private file or into a pipe or device."""
    with file_errors("write", path):
        if _is_special(path):
            path.write_bytes(text.encode())
        else:
            _replace(path.resolve(), text, _PRIVATE)


def _is_special(path: Path) -> bool:
    return path.exists() and not path.is_file()


def _replace(path: Path, text: str, mode: int) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".pliantd-") as private:
        with (new := Path(private, path.name)).open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        new.chmod(mode)
        new.replace(path)


@contextmanager
def file_errors(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PliantError(
            f"cannot {verb} {path}: {error.strerror}; "
            "check its folder, its permissions and the free disk space"
        ) from None

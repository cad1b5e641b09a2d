"""Writing the user's files."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pliantd.errors import PliantError


def write_whole(path: Path, text: str, mode: int) -> None:
    """No reader sees half of it, and a symbolic link stays one."""
    with file_errors("write", path):
        path = path.resolve()
        if path.exists() and not path.is_file():
            raise PliantError(f"{path} is not an ordinary file; move it away or name another")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".pliantd-") as private:
            new = Path(private, path.name)
            new.write_bytes(text.encode())
            new.chmod(mode)
            new.replace(path)


@contextmanager
def file_errors(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PliantError(
            f"cannot {verb} {path}: {error.strerror}; check its permissions and the free disk space"
        ) from None

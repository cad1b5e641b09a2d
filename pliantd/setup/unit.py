"""The systemd user service: its unit file, and the manager that runs it."""

import getpass
import os
import re
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import platformdirs

from pliantd.daemon.home import Home
from pliantd.errors import PliantError
from pliantd.store.files import file_errors, write_whole

NAME = "pliantd.service"
SEE_LOG = "see `journalctl --user -u pliantd`"

# A service gets none of the shell's environment, and these decide where a password is found.
_CARRIED_OVER = (
    "PATH",
    "GNUPGHOME",
    "PASSWORD_STORE_DIR",
    "PYTHON_KEYRING_BACKEND",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
)
_PATIENCE = 120  # seconds; a start is given up by systemd after 90


def unit_path() -> Path:
    return platformdirs.user_config_path("systemd") / "user" / NAME


def render(config_path: Path) -> str:
    """The packaged unit, for this installation and that config."""
    environment = {name: os.environ[name] for name in _CARRIED_OVER if name in os.environ}
    environment["XDG_STATE_HOME"] = str(platformdirs.user_state_path())
    # -P, since a service starts in the home folder, where "pliantd" may be a checkout.
    command = [
        sys.executable,
        "-P",
        "-m",
        "pliantd",
        "--config",
        str(config_path.absolute()),
        "run",
    ]
    if re.search(r"[\"'\\]", sys.executable):  # systemd refuses these in a program's name
        command.insert(0, "/usr/bin/env")
    lines = [f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items()]
    lines.append(f"ExecStart=:{' '.join(map(_quoted, command))}")  # ":" leaves a "$" as it is
    packaged = (files(__package__) / NAME).read_text(encoding="utf-8")
    return re.sub("(?m)^Environment=.*\nExecStart=.*$", lambda _: "\n".join(lines), packaged)


def _quoted(word: str) -> str:
    escaped = re.sub(r'[\x00-\x1f"\\]', lambda found: f"\\x{ord(found[0]):02x}", word)
    return f'"{escaped.replace("%", "%%")}"'


def is_installed_for(home: Home) -> bool:
    """There is one unit, and it may run another config."""
    if not unit_path().exists():
        return False
    with file_errors("read", unit_path()):
        text = unit_path().read_text(encoding="utf-8", errors="replace")
    if "--config" not in text:
        return home.config_path.resolve() == Home().config_path.resolve()
    spellings = (home.config_path.absolute(), home.config_path.resolve())
    return any(_quoted(str(path)) in text for path in spellings)


def has_manager() -> bool:
    return _run("systemctl", "--user", "show", "--property=Version").returncode == 0


def is_enabled() -> bool:
    return _run("systemctl", "--user", "is-enabled", NAME).returncode == 0


def install(home: Home) -> None:
    """Returns once the daemon has said that it is ready."""
    with file_errors("replace", unit_path()):
        unit_path().unlink(missing_ok=True)  # it may be a link to the packaged unit
    write_whole(unit_path(), render(home.config_path), 0o644)
    # By its path: the manager may have another XDG_CONFIG_HOME than this shell.
    _systemctl("enable", str(unit_path()))
    _systemctl("restart", NAME)


def remove() -> None:
    managed = has_manager()
    if managed:
        _systemctl("daemon-reload")
        _systemctl("stop", NAME)
        _systemctl("disable", NAME)
    with file_errors("remove", unit_path()):
        (unit_path().parent / "default.target.wants" / NAME).unlink(missing_ok=True)
        unit_path().unlink(missing_ok=True)
    if managed:
        _systemctl("daemon-reload")


def lingers() -> bool:
    """Whether the user's services run from boot, rather than from login to logout."""
    asked = _run("loginctl", "show-user", str(os.getuid()), "--property=Linger")
    return asked.stdout.strip() == "Linger=yes"


def enable_lingering() -> bool:
    return _run("loginctl", "--no-ask-password", "enable-linger").returncode == 0


def linger_command() -> str:
    return f"sudo loginctl enable-linger {getpass.getuser()}"


def _systemctl(*arguments: str) -> None:
    done = _run("systemctl", "--user", *arguments)
    if done.returncode:
        cause = done.stderr.strip().partition("\n")[0].rstrip(".")
        raise PliantError(f"systemctl could not {arguments[0]} the service ({cause}); {SEE_LOG}")


def _run(*command: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_PATIENCE,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", str(error))

"""Access control by host, origin and token.

A browser sends requests here for any site that it has open. Such a site either names itself in `Origin`, or has
pointed its own name at this computer, and then names itself in `Host`.
"""

import re
import secrets
import socket
from dataclasses import dataclass
from http import HTTPStatus
from ipaddress import ip_address
from pathlib import Path

from obedience_ros.console.settings import ConsoleSettings
from obedience_ros.errors import SettingError, StorageError

_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+?)\.?)(?::\d+)?", re.ASCII)
_TOKEN = re.compile(r"[\w+/=.~-]{16,256}", re.ASCII)


@dataclass(frozen=True)
class Denial:
    status: HTTPStatus
    reason: str


class AccessControl:
    """Open to this computer alone, or else to whoever has the token, which is kept in `folder` by default."""

    def __init__(self, settings: ConsoleSettings, folder: Path) -> None:
        self._names = {"localhost"}
        self.token_file: Path | None = None
        self._token = ""
        if settings.token_file:
            self.token_file = Path(settings.token_file).expanduser()
        elif settings.allowed_hosts or not _is_loopback(settings.host):
            self.token_file = _make_token(folder / "console_token")
        if self.token_file:
            self._token = _read_token(self.token_file)
            own = socket.gethostname()
            names = (own, f"{own.partition('.')[0]}.local", settings.host, *settings.allowed_hosts)
            self._names |= {name.lower().rstrip(".") for name in names}

    def check_site(self, host: str, origin: str | None) -> Denial | None:
        """Refuse a request that another site could have made."""
        host = host.lower()
        if not self._is_own_host(host):
            return Denial(HTTPStatus.FORBIDDEN, "unknown host name: if it is this robot's, add it to allowed_hosts")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return Denial(HTTPStatus.FORBIDDEN, "only the console's own page may use it")
        return None

    def check_token(self, token: str) -> Denial | None:
        """Refuse a request that lacks a needed token."""
        if self._token and not (token.isascii() and secrets.compare_digest(token, self._token)):
            return Denial(HTTPStatus.UNAUTHORIZED, "this console needs its token")
        return None

    def _is_own_host(self, host: str) -> bool:
        if not (match := _HOST.fullmatch(host)):
            return False
        name = match["address"] or match["name"]
        try:
            return ip_address(name).is_loopback or bool(self._token)
        except ValueError:
            return name in self._names


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _make_token(path: Path) -> Path:
    """The token lives in a file since parameters and logs are broadcast, and end up in shared bags."""
    try:
        if not (path.exists() and path.stat().st_size):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
            path.write_text(secrets.token_hex(16) + "\n")
    except OSError as error:
        raise StorageError(f"cannot write the console's token to {path}: {error.strerror}") from error
    return path


def _read_token(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            token = file.read(4096).strip()
    except OSError as error:
        raise SettingError(f"cannot read token_file {path}: {error.strerror}") from error
    if not _TOKEN.fullmatch(token):
        raise SettingError(f"{path} must hold only the token, in UTF-8: 16 to 256 letters, digits or any of +/=._~-")
    return token

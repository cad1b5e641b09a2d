"""From what a person types for their server to its address."""

import re
from dataclasses import dataclass, replace

import httpx

from pliantd.dav.urls import is_loopback, is_private_channel
from pliantd.setup.dialogue import AnswerError
from pliantd.setup.lookup import look_up


@dataclass(frozen=True, slots=True)
class Provider:
    name: str
    url: str | None  # None if there is no usual one
    password_hint: str = ""
    mail_domains: tuple[str, ...] = ()  # of a provider that hosts the server itself


PROVIDERS = {
    "nextcloud": Provider(
        "Nextcloud", None, "Make an app password in Nextcloud, under Settings > Security."
    ),
    "icloud": Provider(
        "iCloud",
        "https://caldav.icloud.com/",
        "Make an app-specific password at account.apple.com, under Sign-In and Security.",
        ("icloud.com", "me.com", "mac.com"),
    ),
    "fastmail": Provider(
        "Fastmail",
        "https://caldav.fastmail.com/",
        "Make an app password for CalDAV in Fastmail, under Settings > Privacy & Security.",
        ("fastmail.com", "fastmail.fm"),
    ),
    "radicale": Provider("Radicale", "http://localhost:5232/"),
}
_WITHOUT_CALDAV = ("gmail.com", "googlemail.com", "outlook.com", "hotmail.com", "live.com")
_DOMAIN = re.compile(r"(?:[\w-]+\.)+[^\W\d_][\w-]*")
_NEXTCLOUD_PAGE = re.compile(r"/(?:remote\.php|index\.php|apps|login|settings)(?:/.*)?$")


@dataclass(frozen=True, slots=True)
class Server:
    url: str
    username: str | None = None  # a guess
    provider: Provider | None = None

    @property
    def account_name(self) -> str:
        if self.provider:
            return self.provider.name.lower()
        host = httpx.URL(self.url).host
        return host.split(".")[-2] if _DOMAIN.fullmatch(host) else "local"


def locate(typed: str, provider: Provider | None = None) -> Server:
    """DNS is asked only about a mail address or a bare domain, and only with no provider."""
    user, _, domain = typed.removeprefix("mailto:").rpartition("@")
    if re.search("[:/]", user) or not _DOMAIN.fullmatch(domain):
        return _at_address(typed, provider)
    username, domain = f"{user}@{domain}" if user else None, domain.lower()
    provider = provider or next((p for p in PROVIDERS.values() if domain in p.mail_domains), None)
    if provider and provider.mail_domains and provider.url:
        return Server(provider.url, username, provider)
    if domain in _WITHOUT_CALDAV:
        raise AnswerError(f"{domain} has no CalDAV login by password; name another server")
    found = None if provider else look_up(domain)
    return replace(_at_address(found or domain, provider), username=username)


def _at_address(typed: str, provider: Provider | None) -> Server:
    try:
        url = httpx.URL(typed if "://" in typed else f"https://{typed}")
        valid = url.scheme in ("http", "https") and re.fullmatch(r"[\w.:-]+", url.host)
    except (httpx.InvalidURL, UnicodeError):
        valid = False
    if not valid or (url.port or 0) > 65535:
        raise AnswerError("that is no address; write it like cloud.example.org or you@example.org")
    if url.password:
        raise AnswerError("leave the password out of the address; it is asked for next")
    if "://" not in typed and is_loopback(url):
        url = url.copy_with(scheme="http")
    if not is_private_channel(url):
        raise AnswerError("over http the password would cross the network unencrypted; use https")
    path = url.raw_path.decode().partition("?")[0]
    if provider is PROVIDERS["nextcloud"]:  # people paste the page that they are looking at
        path = _NEXTCLOUD_PAGE.sub("", path).rstrip("/") + "/remote.php/dav/"
    return Server(f"{url.scheme}://{url.netloc.decode()}{path}", url.username or None, provider)

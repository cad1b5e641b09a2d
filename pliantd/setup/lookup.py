"""Asking DNS where a domain's calendars are (RFC 6764)."""

from typing import Any

import dns.exception
import dns.name
import dns.resolver

from pliantd.setup.dialogue import AnswerError

_PATIENCE = 4  # seconds


def look_up(domain: str) -> str | None:
    """The URL that the domain publishes, if any. Only the service over TLS is looked for."""
    service = f"_caldavs._tcp.{domain}."
    offered = [record for record in _records(service, "SRV") if record.target != dns.name.root]
    if not offered:
        return None
    offered.sort(key=lambda record: (record.priority, -record.weight))
    # A DNS answer can be forged. A certificate for a host in the user's own domain cannot.
    within = [r for r in offered if r.target.is_subdomain(dns.name.from_text(domain))]
    best = (within or offered)[0]
    port = "" if best.port == 443 else f":{best.port}"
    url = f"https://{best.target.to_text(omit_final_dot=True)}{port}{_path(service)}"
    if not within:
        raise AnswerError(
            f"DNS points to {url}, outside {domain}; if that is your provider, give that address"
        )
    return url


def _path(service: str) -> str:
    for record in _records(service, "TXT"):
        for text in record.strings:
            if text.lower().startswith(b"path=/"):
                return str(text[len("path=") :].decode(errors="replace"))
    return "/"


def _records(name: str, kind: str) -> list[Any]:
    try:
        return list(dns.resolver.resolve(name, kind, lifetime=_PATIENCE))
    except dns.exception.DNSException:
        return []

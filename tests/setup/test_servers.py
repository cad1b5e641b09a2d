import pytest

from pliantd.setup.dialogue import AnswerError
from pliantd.setup.servers import PROVIDERS, locate

NEXTCLOUD = "https://cloud.example.org/remote.php/dav/"


@pytest.mark.parametrize(
    ("typed", "provider", "url"),
    [
        ("https://dav.example.org/cal/", None, "https://dav.example.org/cal/"),
        ("HTTPS://Dav.Example.org", None, "https://dav.example.org/"),
        ("example.org/dav?page=1#top", None, "https://example.org/dav"),
        ("example.org:8443", None, "https://example.org:8443/"),
        ("localhost:5232", None, "http://localhost:5232/"),
        ("[::1]:5232", None, "http://[::1]:5232/"),
        ("192.0.2.7", None, "https://192.0.2.7/"),
        ("cloud.example.org", "nextcloud", NEXTCLOUD),
        ("alice@cloud.example.org", "nextcloud", NEXTCLOUD),
        ("https://cloud.example.org/index.php/apps/calendar/week/now", "nextcloud", NEXTCLOUD),
        ("https://cloud.example.org/remote.php/dav/principals/users/a/", "nextcloud", NEXTCLOUD),
        ("example.org/nc/apps/files", "nextcloud", "https://example.org/nc/remote.php/dav/"),
        ("dav.example.org", "radicale", "https://dav.example.org/"),
        ("alice@me.com", None, "https://caldav.icloud.com/"),
        ("alice@example.org", "icloud", "https://caldav.icloud.com/"),
        ("Alice@Fastmail.com", None, "https://caldav.fastmail.com/"),
        ("alice@example.org", "fastmail", "https://caldav.fastmail.com/"),
    ],
)
def test_addresses_and_presets_need_no_dns(typed, provider, url, resolver):
    assert locate(typed, PROVIDERS.get(provider)).url == url
    assert resolver.asked == []


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "no address"),
        ("my server", "no address"),
        ("alice@", "no address"),
        ("ftp://example.org", "no address"),
        ("example.org:port", "no address"),
        ("example.org:99999", "no address"),
        ("http://example.org", "unencrypted"),
        ("https://alice:hunter2@example.org", "leave the password out"),
        ("alice:hunter2@example.org", "leave the password out"),
        ("alice@gmail.com", "no CalDAV login"),
    ],
)
def test_refusals(typed, cause):
    with pytest.raises(AnswerError, match=cause) as raised:
        locate(typed)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("records", "url"),
    [
        ({}, "https://example.org/"),
        ({"SRV": ["0 0 0 ."]}, "https://example.org/"),
        ({"SRV": ["0 1 443 dav.example.org."]}, "https://dav.example.org/"),
        ({"SRV": ["0 1 8443 example.org."], "TXT": ['"path=/c/"']}, "https://example.org:8443/c/"),
        ({"SRV": ["9 1 443 b.example.org.", "1 1 443 a.example.org."]}, "https://a.example.org/"),
        ({"SRV": ["1 1 443 example.net.", "9 1 443 b.example.org."]}, "https://b.example.org/"),
        ({"SRV": ["0 1 443 example.org."], "TXT": ['"path=@example.net"']}, "https://example.org/"),
    ],
)
@pytest.mark.parametrize("user", ["", "alice@"])
def test_dns_names_the_server(records, url, user, resolver):
    resolver.records = records
    server = locate(f"{user}example.org")
    assert (server.url, server.username) == (url, f"{user}example.org" if user else None)
    assert set(resolver.asked) == {"_caldavs._tcp.example.org."}


@pytest.mark.parametrize("host", ["example.net", "notexample.org", "example.org.example.net"])
def test_dns_cannot_lead_out_of_the_domain(host, resolver):
    resolver.records = {"SRV": [f"0 1 443 {host}."]}
    with pytest.raises(AnswerError, match=f"https://{host}/, outside example.org"):
        locate("alice@example.org")

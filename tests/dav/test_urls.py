import httpx
import pytest

from pliantd.dav.urls import may_receive_password, name_of


@pytest.mark.parametrize(
    ("account", "url", "allowed"),
    [
        ("https://caldav.icloud.com", "https://p42-caldav.icloud.com:443/1/", True),
        ("https://example.org", "https://DAV.example.org:8443/", True),
        ("https://cloud.example.co.uk", "https://dav.example.co.uk/", True),
        ("https://nas", "https://nas:5001/", True),
        ("http://127.0.0.1:5232", "http://127.0.0.1:5232/alice/", True),
        ("http://[::1]:5232", "http://[::1]:5232/alice/", True),
        ("https://example.co.uk", "https://other.co.uk/", False),
        ("https://alice.duckdns.org", "https://bob.duckdns.org/", False),
        ("https://example.org", "https://notexample.org/", False),
        ("https://example.org", "https://example.org.other.test/", False),
        ("https://example.org", "https://example.org@other.test/", False),
        ("https://example.org", "http://dav.example.org/", False),
        ("https://example.org", "http://127.0.0.1/", False),
        ("https://nas", "https://printer/", False),
        ("https://192.0.2.1", "https://198.51.2.1/", False),
        ("https://192.0.2.1", "https://192.0.2.1:8443/", False),
        ("http://127.0.0.1:5232", "http://127.0.0.1:5233/", False),
        ("http://localhost:5232", "http://127.0.0.2:5232/", False),
        ("http://example.org", "http://example.org/", False),
    ],
)
def test_where_a_password_may_go(account, url, allowed):
    assert may_receive_password(httpx.URL(account), httpx.URL(url)) is allowed


def test_an_item_has_one_name_however_its_href_is_spelled():
    hrefs = ["/c/é @+.ics", "/c/%c3%a9%20%40%2b.ics", "https://other.test/c/%C3%A9%20@+.ics"]
    assert len({name_of(href) for href in hrefs}) == 1

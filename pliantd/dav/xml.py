"""WebDAV's XML: request bodies, and replies read as a stream with no entity expanded."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape

from lxml import etree

from pliantd.dav.http import not_caldav

Element = etree._Element

_NAMESPACES = {
    "d": "DAV:",
    "c": "urn:ietf:params:xml:ns:caldav",
    "s": "http://calendarserver.org/ns/",
    "a": "http://apple.com/ns/ical/",
}
_DECLARATIONS = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in _NAMESPACES.items())
DAV, CALDAV = (f"{{{_NAMESPACES[prefix]}}}" for prefix in "dc")
_STATUS = re.compile(r"\b[1-5][0-9][0-9]\b")


@dataclass(frozen=True, slots=True)
class Member:
    """One response of a multistatus. Properties go by their name without namespace."""

    href: str
    status: int
    properties: dict[str, Element]  # only those that the server has

    def text(self, name: str) -> str:
        found = self.properties.get(name)
        return "" if found is None else (found.text or "").strip()

    def hrefs(self, name: str) -> list[str]:
        return [href.text.strip() for href in self.within(name, f"{DAV}href") if href.text]

    def names(self, name: str) -> set[str]:
        """The names of all elements inside a property."""
        return {local_name(element) for element in self.within(name, "*")}

    def within(self, name: str, tag: str) -> Iterable[Element]:
        found = self.properties.get(name)
        return () if found is None else found.iterdescendants(tag)


def document(root: str, content: str) -> str:
    head = '<?xml version="1.0" encoding="utf-8"?>'
    return f"{head}<{root} {_DECLARATIONS}>{content}</{root}>"


def element(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def prop(names: Iterable[str]) -> str:
    return f"<d:prop>{''.join(f'<{name}/>' for name in names)}</d:prop>"


def local_name(node: Element) -> str:
    return node.tag.rpartition("}")[2]


def children(body: Iterable[bytes], server: str, root: str, *tags: str) -> Iterator[Element]:
    """The root's children with those tags, each dropped from memory once the next has come."""
    parser = etree.XMLPullParser(
        tag=(root, *tags), resolve_entities=False, no_network=True, huge_tree=True
    )
    complete = False
    try:
        for chunk in body:
            parser.feed(chunk)
            for _, node in parser.read_events():
                assert isinstance(node, Element)
                parent = node.getparent()
                if parent is None:
                    complete = node.tag == root
                elif parent.tag == root:
                    yield node
                    while node.getprevious() is not None:
                        del parent[0]
        parser.close()
    except etree.XMLSyntaxError:
        raise not_caldav(server) from None  # its message quotes the reply
    if not complete:
        raise not_caldav(server)


def member(response: Element) -> Member:
    href, status, properties = "", 200, {}
    for child in response:
        if child.tag == f"{DAV}href":
            href = (child.text or "").strip()
        elif child.tag == f"{DAV}status":
            status = _status(child.text)
        elif child.tag == f"{DAV}propstat" and _status(child.findtext(f"{DAV}status")) == 200:
            for group in child.iterchildren(f"{DAV}prop"):
                properties.update({local_name(node): node for node in group.iterchildren("*")})
    return Member(href, status, properties)


def _status(line: str | None) -> int:
    code = _STATUS.search(line or "")
    return int(code[0]) if code else 0


def conditions(body: bytes) -> frozenset[str]:
    """The names in an error reply, such as "valid-sync-token"."""
    try:
        root = etree.fromstring(body, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError:
        return frozenset()
    return frozenset(local_name(node) for node in root.iter("*"))

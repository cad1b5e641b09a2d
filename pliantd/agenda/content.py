"""The syntax of iCalendar: components, lines, parameters and text.

A component keeps its lines as written and parses only those that are asked for. That makes a
4 kB VTIMEZONE nearly free, leaves a malformed line harmless, and lets a rewrite lose nothing.
icalendar parses every value at once, which is several times slower, and writes each anew.
"""

import re
from collections.abc import Iterator

from pliantd.agenda import limits
from pliantd.agenda.errors import LimitError, UnreadableError

# STANDARD and DAYLIGHT stay in the text of their VTIMEZONE, which is seldom needed.
_BOUNDARY = re.compile(
    r"\n(BEGIN|END): *+(?!STANDARD|DAYLIGHT)([A-Z][A-Z0-9-]*+)[ \t]*+(?![^\n])", re.I | re.A
)
_TOP_LEVEL = frozenset({"VEVENT", "VTODO", "VJOURNAL", "VFREEBUSY", "VTIMEZONE"})
_LINE = re.compile(r"\n([A-Za-z0-9-]++) *+([;:].*)")
_PARAMETERS = re.compile(r'(?:[^":]++|"[^"]*+")*+(?=:)')
_PARAMETER = re.compile(r';\s*+([\w-]++)=("[^"]*+"|[^;]*+)')
_ESCAPED = re.compile(r"\\([\\;,:nN\"])")
_LIST_ITEM = re.compile(r"(?:[^\\,]|\\.?)++")
_LINE_BREAK = re.compile("\r\n|[\r\n\x0b\x0c\x85\u2028\u2029]")
# Not allowed in iCalendar, or in the XML that CalDAV wraps it in.
_UNWRITABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_LINE_OCTETS = 75


class Component:
    """A BEGIN/END block. A property is held as its tail: all that follows its name."""

    __slots__ = ("_tails", "body", "children", "closed", "name")

    def __init__(self, name: str, body: str = "") -> None:
        self.name = name
        self.body = body  # its own unfolded lines, each after a "\n"
        self.children: list[Component] = []
        self.closed = False
        self._tails: dict[str, list[str]] | None = None

    @property
    def tails(self) -> dict[str, list[str]]:
        if self._tails is None:
            if len(self.body) > limits.VALUES and self.body.count("\n") > limits.VALUES:
                raise LimitError(f"it has over {limits.VALUES:,} lines; remove some")
            self._tails = {}
            for name, tail in _LINE.findall(self.body):
                self._tails.setdefault(name.upper(), []).append(tail)
        return self._tails

    def value(self, name: str) -> str:
        """The value of the first such property, or ""."""
        found = self.tails.get(name)
        return value_of(found[0]) if found else ""

    def text(self, name: str) -> str:
        return unescape(self.value(name))

    def keyword(self, name: str) -> str:
        return self.value(name).strip().upper()

    def named(self, name: str) -> list["Component"]:
        return [child for child in self.children if child.name == name]

    def add(self, name: str, *tails: str) -> None:
        self.body += "".join(f"\n{name}{tail}" for tail in tails)
        self._tails = None

    def remove(self, *names: str) -> None:
        self.body = _LINE.sub(lambda line: "" if line[1].upper() in names else line[0], self.body)
        self._tails = None

    def put(self, name: str, *tails: str) -> None:
        self.remove(name)
        self.add(name, *tails)

    def lines(self) -> Iterator[str]:
        yield f"BEGIN:{self.name}"
        yield from filter(None, self.body.split("\n"))
        for child in self.children:
            yield from child.lines()
        yield f"END:{self.name}"

    def serialize(self) -> str:
        return "".join(f"{_fold(line)}\r\n" for line in self.lines())


def decode(raw: bytes) -> str:
    """A file as text. Unfolding comes first, because producers fold inside a character."""
    raw = raw.replace(b"\r", b"" if b"\n" in raw else b"\n")
    return raw.replace(b"\n ", b"").replace(b"\n\t", b"").decode("utf-8", "replace")


def parse(data: str) -> list[Component]:
    """The VCALENDARs in `data`. A missing END is made up for, so that it hides nothing."""
    text = data.replace("\r", "" if "\n" in data else "\n").replace("\n ", "").replace("\n\t", "")
    # Files that were joined may lack a line end between them, and each may have a BOM.
    text = ("\n" + text.lstrip()).replace("\ufeffBEGIN", "BEGIN").replace("\n\ufeff", "\n")
    text = text.replace("\nEND:VCALENDARBEGIN", "\nEND:VCALENDAR\nBEGIN")
    pieces = _BOUNDARY.split(text, limits.COMPONENTS * 2)
    if len(pieces) > limits.COMPONENTS * 6:
        raise LimitError(f"it has over {limits.COMPONENTS:,} parts; export a part of it")
    calendars: list[Component] = []
    path: list[Component] = []
    bodies: dict[Component, list[str]] = {}
    for at in range(1, len(pieces), 3):
        name = pieces[at + 1].upper()
        if len(pieces[at]) == len("BEGIN"):
            _begin(Component(name), path, calendars)
        else:
            _end(name, path)
        if path and (lines := pieces[at + 2]):
            bodies.setdefault(path[-1], []).append(lines)
    for component, runs in bodies.items():
        component.body = "".join(runs)
    if not calendars:
        fault = "not iCalendar" if text.strip() else "empty"
        raise UnreadableError(f"it is {fault}; use an .ics file saved as UTF-8")
    return calendars


def _begin(component: Component, path: list[Component], calendars: list[Component]) -> None:
    if component.name == "VCALENDAR":
        calendars.append(component)
        path[:] = [component]
        return
    if component.name in _TOP_LEVEL:
        if not calendars:
            calendars.append(Component("VCALENDAR"))
        path[:] = calendars[-1:]
    if len(path) >= limits.DEPTH:
        path.pop()
    if path:
        path[-1].children.append(component)
        path.append(component)


def _end(name: str, path: list[Component]) -> None:
    for depth in range(len(path) - 1, -1, -1):
        if path[depth].name == name:
            path[depth].closed = True
            del path[depth:]
            return


def _split(tail: str) -> tuple[str, str]:
    found = _PARAMETERS.match(tail)
    at = found.end() if found else tail.find(":")
    return (tail[:at], tail[at + 1 :]) if at >= 0 else (tail, "")


def value_of(tail: str) -> str:
    return tail[1:] if tail[0] == ":" else _split(tail)[1]


def parameters_of(tail: str) -> dict[str, str]:
    found = _PARAMETER.findall(_split(tail)[0])
    return {name.upper(): value.strip('" ') for name, value in found}


def unescape(value: str) -> str:
    if "\\" not in value:
        return value
    return _ESCAPED.sub(lambda found: "\n" if found[1] in "nN" else found[1], value)


def text_list(tails: list[str]) -> list[str]:
    """The texts of a property that holds several, such as CATEGORIES."""
    items = (item for tail in tails for item in _LIST_ITEM.findall(value_of(tail)))
    return [unescape(item).strip() for item in items if item.strip()]


def escape(text: str) -> str:
    text = re.sub(r"[\\;,]", r"\\\g<0>", _UNWRITABLE.sub("", text))
    return _LINE_BREAK.sub(r"\\n", text)


def _fold(line: str) -> str:
    octets = line.encode(errors="replace")
    pieces = []
    start, end = 0, _LINE_OCTETS
    while end < len(octets):
        while octets[end] & 0xC0 == 0x80:  # inside a character
            end -= 1
        pieces.append(octets[start:end])
        start, end = end, end + _LINE_OCTETS - 1
    return b"\r\n ".join([*pieces, octets[start:]]).decode()

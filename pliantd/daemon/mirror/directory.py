"""Finding calendars by what the config calls them: "Name" or "account/Name", in any case."""

from collections.abc import Mapping, Sequence

from pliantd.dav.calendars import Calendar
from pliantd.errors import ConfigError
from pliantd.workflow.marks import title_key

_MOST_LISTED = 15


class Directory:
    def __init__(
        self,
        accounts: Mapping[str, Sequence[Calendar] | None],
        remembered: Mapping[str, str],
    ) -> None:
        """An account that was never reached has None. `remembered` is an earlier `bindings`."""
        self._accounts = accounts
        self._remembered = remembered
        self.bindings: dict[str, str] = {}  # the URL that each name stands for
        everything = [c for calendars in accounts.values() for c in calendars or ()]
        # Two accounts may see one calendar; it counts for the one that can do more with it.
        best_last = sorted(everything, key=lambda calendar: (calendar.own, calendar.writable))
        self._by_url = {calendar.url: calendar for calendar in best_last}
        self.calendars = tuple(c for c in everything if self._by_url[c.url] is c)

    def split(self, name: str) -> tuple[str | None, str]:
        """The account, if one is named, and the rest. A calendar's name may hold a slash."""
        prefix, slash, rest = name.partition("/")
        for account in self._accounts:
            if slash and title_key(account) == title_key(prefix):
                return account, rest.strip()
        return None, name

    def matches(self, name: str) -> list[Calendar]:
        """A calendar that was found by this name before is still found after it is renamed."""
        account, rest = self.split(name)
        found = _called(self._accounts.get(account or "") or (), rest)
        found = found or _called(self.calendars, name)
        if not found and (url := self.last_url(name)) in self._by_url:
            found = [self._by_url[url]]
        if found:
            self.bindings[title_key(name)] = found[0].url
        return [self._by_url[calendar.url] for calendar in found]

    def only(self, key: str, name: str) -> Calendar | None:
        """For a calendar that pliantd writes to. `key` is the setting, for messages."""
        found = self.matches(name)
        found = [c for c in found if c.url == self.last_url(name)] or found
        found = [c for c in found if c.own] or found
        if len({calendar.account for calendar in found}) > 1:
            example = f"{found[0].account}/{found[0].name}"
            raise ConfigError(f'{key}: several accounts have "{name}"; write it like "{example}"')
        if len(found) > 1:
            raise ConfigError(f'{key}: {len(found)} calendars are called "{name}"; rename one')
        if found and not found[0].writable:
            raise ConfigError(f'{key}: the calendar "{name}" is read-only; name another')
        if found:
            self.bindings[title_key(name)] = found[0].url
        return found[0] if found else None

    def last_url(self, name: str) -> str:
        return self._remembered.get(title_key(name), "")

    def unreached(self, name: str = "") -> list[str]:
        """The accounts that might have a calendar of that name, for all that is known."""
        account, _ = self.split(name)
        return [a for a, found in self._accounts.items() if found is None and account in (None, a)]

    def label(self, calendar: Calendar) -> str:
        return f"{calendar.account}/{calendar.name}" if len(self._accounts) > 1 else calendar.name

    def labels(self, calendars: Sequence[Calendar]) -> str:
        names = [f'"{self.label(calendar)}"' for calendar in calendars]
        return ", ".join(names[:_MOST_LISTED] + ["..."] * (len(names) > _MOST_LISTED))

    def missing(self, key: str, name: str) -> ConfigError:
        fix = f"name one of {self.labels(self.calendars)}, or " if self.calendars else ""
        return ConfigError(
            f'{key}: there is no calendar "{name}"; {fix}create it in your calendar app'
        )


def _called(calendars: Sequence[Calendar], name: str) -> list[Calendar]:
    """The exact spelling wins: Cyrus makes a "personal", and its users add a "Personal"."""
    exact = [calendar for calendar in calendars if calendar.name == name]
    return exact or [calendar for calendar in calendars if _is_called(calendar, name)]


def _is_called(calendar: Calendar, name: str) -> bool:
    names = [calendar.name]
    if calendar.url.endswith(f"/{calendar.name}/"):  # it has no name, and goes by its path
        names.append(calendar.name.rpartition("/")[2])
    return title_key(name) in map(title_key, names) or calendar.url == name.rstrip("/") + "/"

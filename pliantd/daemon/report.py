"""What the last cycle found, kept in the store so that `status` needs no server."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Self

from pliantd.store.state import Store


@dataclass(frozen=True, slots=True)
class OpenRequest:
    token: str
    title: str
    candidates: int
    notice: str


@dataclass(frozen=True, slots=True)
class Report:
    synced_at: datetime | None = None
    requests: list[OpenRequest] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def notice_for(self, token: str) -> str:
        return next((request.notice for request in self.requests if request.token == token), "")

    def save(self, store: Store) -> None:
        store.note(**asdict(self))

    @classmethod
    def load(cls, store: Store) -> Self:
        requests = [OpenRequest(**request) for request in store.fact("requests") or ()]
        errors, warnings = store.fact("errors") or [], store.fact("warnings") or []
        return cls(store.time("synced_at"), requests, errors, warnings)

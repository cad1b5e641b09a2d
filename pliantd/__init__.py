"""A meeting scheduler that learns when you like to meet."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pliantd.assistant import Assistant
    from pliantd.errors import ConfigError, PliantError, WishError
    from pliantd.model import Choice, Event, Option, Participant, Proposal, Request, Span

__all__ = [
    "Assistant",
    "Choice",
    "ConfigError",
    "Event",
    "Option",
    "Participant",
    "PliantError",
    "Proposal",
    "Request",
    "Span",
    "WishError",
]


def __getattr__(name: str) -> Any:
    # Lazy, so that `pliantd --help` does not wait for numpy.
    if name not in __all__:
        raise AttributeError(f"module 'pliantd' has no attribute {name!r}")
    home = "assistant" if name == "Assistant" else "errors" if name.endswith("Error") else "model"
    return getattr(import_module(f"pliantd.{home}"), name)

"""The user's accounts as mirrored in the cache: all that the cycle knows about servers."""

from pliantd.daemon.mirror.health import Health
from pliantd.daemon.mirror.layout import Layout
from pliantd.daemon.mirror.mirror import Mirror
from pliantd.daemon.mirror.sync import Progress
from pliantd.dav.calendars import Calendar

__all__ = ["Calendar", "Health", "Layout", "Mirror", "Progress"]

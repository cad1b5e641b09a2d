"""Getting pliantd onto a machine, checking it there, and taking it off again."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from pliantd.daemon.home import Home
from pliantd.daemon.service import Service

OpenService = Callable[[Home], AbstractContextManager[Service]]

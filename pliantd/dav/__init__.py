"""The only place that knows HTTP: discovery, sync, conditional writes, free/busy and feeds."""

import sys

# Where click and rich are installed, httpx loads its own command line: 5 MB and 30 ms for nothing.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]

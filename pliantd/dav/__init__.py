"""The only place that knows HTTP: discovery, sync, conditional writes, free/busy and feeds."""

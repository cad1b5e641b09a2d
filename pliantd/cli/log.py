"""The daemon's log, on standard error."""

import logging
import os

from pliantd.cli.terminal import printable


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def start_logging(verbose: bool) -> None:
    """Only pliantd's own lines: libraries quote what they send and parse."""
    handler = logging.StreamHandler()
    stamp = "" if "JOURNAL_STREAM" in os.environ else "%(asctime)s "
    handler.setFormatter(_PrintableFormatter(f"{stamp}%(message)s", "%Y-%m-%d %H:%M:%S"))
    handler.addFilter(logging.Filter("pliantd"))
    logging.getLogger().addHandler(handler)
    logging.captureWarnings(True)
    logging.getLogger("pliantd").setLevel(logging.DEBUG if verbose else logging.INFO)

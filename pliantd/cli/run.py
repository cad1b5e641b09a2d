import logging
import os

import click

from pliantd.cli.opening import open_service
from pliantd.cli.terminal import printable
from pliantd.daemon.home import Home
from pliantd.errors import PliantError


@click.command()
@click.option("--once", is_flag=True, help="Sync, act and exit: 0, or non-zero with the cause.")
@click.option("--verbose", "-v", is_flag=True, help="Log each write.")
@click.pass_obj
def command(home: Home, once: bool, verbose: bool) -> None:
    """Watch the inbox calendar, answer requests, and book what you pick.

    \b
    Example:
      pliantd run --once
    """
    from pliantd.daemon.locks import only_instance
    from pliantd.store.database import storage_errors

    _start_logging(verbose)
    with storage_errors(home.state_dir), only_instance(home.state_dir):
        if once:
            _run_once(home)
        else:
            from pliantd.daemon.runner import Runner
            from pliantd.daemon.watcher import Watcher

            Runner(Watcher(home)).run()


def _run_once(home: Home) -> None:
    from pliantd.daemon.cycle import Cycle

    with open_service(home) as service:
        try:
            report = Cycle(service).run()
        except PliantError as error:
            service.store.note(errors=[str(error)])
            raise
    for warning in report.warnings:
        logging.getLogger("pliantd").warning("%s", warning)
    if report.errors:
        raise PliantError("; ".join(report.errors))


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def _start_logging(verbose: bool) -> None:
    """Only pliantd's own lines: libraries quote what they send and parse."""
    handler = logging.StreamHandler()
    stamp = "" if "JOURNAL_STREAM" in os.environ else "%(asctime)s "
    handler.setFormatter(_PrintableFormatter(f"{stamp}%(message)s", "%Y-%m-%d %H:%M:%S"))
    handler.addFilter(logging.Filter("pliantd"))
    logging.getLogger().addHandler(handler)
    logging.captureWarnings(True)
    logging.getLogger("pliantd").setLevel(logging.DEBUG if verbose else logging.INFO)

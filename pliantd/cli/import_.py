from typing import BinaryIO

import click

from pliantd.cli.learned import count_choices, open_store
from pliantd.cli.terminal import say
from pliantd.daemon.home import Home


@click.command("import")
@click.argument("file", type=click.File("rb"))
@click.pass_obj
def command(home: Home, file: BinaryIO) -> None:
    """Add the choices of an export to those known here. Doing it twice changes nothing.

    \b
    Example:
      pliantd import choices.json
    """
    from pliantd.store.exchange import MOST_BYTES, ExchangeError, read_export

    try:
        export = read_export(file.read(MOST_BYTES + 1))
    except ExchangeError as error:
        raise ExchangeError(f"nothing was imported: {error}") from None
    with open_store(home) as store:
        newest = {choice.key: choice for choice in store.choices()}
        known = set(newest.values())
        for choice in export.choices:
            # A choice can be corrected after it was exported, on either machine.
            if choice.key not in newest or choice.made_at > newest[choice.key].made_at:
                newest[choice.key] = choice
        added = [choice for choice in newest.values() if choice not in known]
        store.note(imported_bookings=sorted(store.booking_uids() | set(export.bookings)))
        store.add_choices(added)
    already = len(export.choices) - len(added)
    say(
        f"Imported {count_choices(len(added))}"
        + (f"; {already} known already." if already else ".")
    )

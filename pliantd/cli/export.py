from pathlib import Path

import click

from pliantd.cli.learned import count_choices, open_store
from pliantd.cli.terminal import say
from pliantd.daemon.home import Home
from pliantd.store.files import write_output


@click.command()
@click.argument(
    "file", default="-", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path)
)
@click.pass_obj
def command(home: Home, file: Path) -> None:
    """Write the learned choices as JSON, to FILE or else to standard output.

    The file holds your requests' titles and your busy times, so only you can read it.

    \b
    Example:
      pliantd export choices.json
    """
    from pliantd.store.exchange import write_export

    with open_store(home) as store:
        choices, bookings = store.choices(), store.booking_uids()
    data = write_export(choices, bookings)
    if str(file) == "-":
        click.echo(data, nl=False)
    else:
        write_output(file, data.decode())
        say(f"Wrote {count_choices(len(choices))} to {file}.")

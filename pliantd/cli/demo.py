import signal
import sys
from contextlib import closing
from datetime import timedelta
from typing import TYPE_CHECKING

import click

from pliantd.cli.log import start_logging
from pliantd.cli.terminal import console, say

if TYPE_CHECKING:
    from pliantd.demo.stage import Stage


@click.command()
@click.option("--serve", is_flag=True, help="Stay up, so that a calendar app can connect.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
def command(serve: bool, port: int) -> None:
    """Play the whole loop on a throwaway server. Your own config and calendars are not touched.

    \b
    Example:
      pliantd demo --serve --port 5232
    """
    from pliantd.demo.stage import set_stage

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that the server is stopped too
    with set_stage(port) as stage:
        if serve:
            _serve(stage)
        else:
            _play(stage)


def _play(stage: "Stage") -> None:
    from pliantd.daemon.watcher import Watcher
    from pliantd.demo.story import Story
    from pliantd.demo.user import User

    say(f"A CalDAV server with a sample calendar is running at {stage.url}")
    with closing(User(stage)) as user, closing(Watcher(stage.home)) as daemon:
        Story(user, daemon, stage.this_monday, console()).play()
    say("\nTry it in your calendar app: pliantd demo --serve")
    say("Use it on your own account:  pliantd init")


def _serve(stage: "Stage") -> None:
    from pliantd.daemon.locks import only_instance
    from pliantd.daemon.runner import Runner
    from pliantd.daemon.watcher import Watcher
    from pliantd.demo.stage import USERNAME
    from pliantd.demo.story import TITLE, WISH
    from pliantd.demo.user import User

    with closing(User(stage)) as user:
        user.request(TITLE, WISH, stage.this_monday + timedelta(weeks=1))
    say(
        "Connect a calendar app on this computer:\n"
        f"  Location  {stage.url}\n  Username  {USERNAME}\n  Password  {stage.password}\n\n"
        "In Thunderbird: New Calendar > On the Network, subscribe to all three calendars, and\n"
        "set Suggestions to refresh every minute (or press F5).\n\n"
        f'Next week has five candidates for "{TITLE}": move one to Personal. Then add an\n'
        'event of your own to "Meeting requests". Commands work too:\n'
        f"  pliantd --config {stage.home.config_path} profile\n\n"
        "Ctrl-C stops the server and deletes everything."
    )
    start_logging(verbose=False)
    with only_instance(stage.home.state_dir):
        Runner(Watcher(stage.home)).run()

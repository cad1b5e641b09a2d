"""The daemon's memory and work over 10,000 polls and 500 requests, ticked without its timer.

python -m benchmarks.endurance
"""

import random
import tempfile
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import psutil

from benchmarks.daemon import SUGGESTIONS, TODAY, add_request, cyrus, load, write_config
from pliantd.daemon.home import Home
from pliantd.daemon.watcher import Watcher

EVENTS, REQUESTS, POLLS_A_REQUEST, ROWS = 10_000, 500, 20, 5


def cpu_seconds(work, times=1):
    began = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - began) / times


def main():
    dice = random.Random(1)
    with cyrus() as (url, app), tempfile.TemporaryDirectory() as folder:
        load(app, range(EVENTS), dice)
        with closing(Watcher(Home(write_config(url, app, Path(folder))))) as daemon:
            daemon.tick()
            print("requests   MB  CPU ms: request  pick  poll")
            for number in range(1, REQUESTS + 1):
                week = TODAY + timedelta(weeks=1 + number // 10)
                add_request(app, f"Request {number}", f"30m week of {week}")
                offering = cpu_seconds(daemon.tick)
                daemon.tick()
                app.move(dice.choice(app.urls(SUGGESTIONS)), "Personal")
                booking = cpu_seconds(daemon.tick)
                daemon.tick()
                poll = cpu_seconds(daemon.tick, POLLS_A_REQUEST)
                assert not daemon.errors and daemon.service.store.count_choices() == number
                if number == 10 or number % (REQUESTS // ROWS) == 0:
                    memory = psutil.Process().memory_info().rss / 1e6
                    times = (f"{1000 * seconds:6.1f}" for seconds in (offering, booking, poll))
                    print(f"{number:8} {memory:4.0f} {'':10}{''.join(times)}", flush=True)


if __name__ == "__main__":
    main()

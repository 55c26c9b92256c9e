"""The figures in docs/performance.md. Run `python -m benchmarks NAME` from the project's folder, on Debian."""

import argparse

from benchmarks import browser, extensions, modes, race, scale, storage

BENCHMARKS = {
    "race": race.race,
    "latency": race.latency,
    "start-up": race.start_up,
    "extensions": extensions.extensions,
    "storage": storage.storage,
    "processes": modes.processes,
    "celery": modes.celery,
    "workers": modes.workers,
    "coordinator": modes.coordinator,
    "browser": browser.browser,
    "sitemaps": browser.sitemaps,
    "scale": scale.scale,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("name", choices=BENCHMARKS)
parser.add_argument("arguments", nargs="*", help="as its docstring says")
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()
BENCHMARKS[options.name](options.rounds, *options.arguments)

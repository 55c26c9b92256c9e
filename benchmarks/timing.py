"""Whole processes, timed in turn so that a noisy moment cannot favour one of them."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent


@dataclass
class Timing:
    seconds: float
    megabytes: float  # of the largest process
    output: str


def ours(url, **options):
    """The command for one crawl. It reads every node afterwards, and prints how many are pages."""
    return [
        sys.executable,
        "-m",
        "benchmarks.our_crawl",
        url,
        json.dumps({"per_host": 32, "max_pages": None} | options),
    ]


def cli(*words):
    return [sys.executable, "-m", "graph_crawler", *map(str, words)]


def time_once(command):
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        child = subprocess.Popen(command, stdout=output, cwd=scratch, env=os.environ | {"PYTHONPATH": str(ROOT)})
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - began, status
        if status:
            sys.exit(f"{command} failed")
        output.seek(0)
        return Timing(seconds, usage.ru_maxrss / 1024, output.read().strip())


def compare(commands, rounds, quiet=False):
    """Print each command's median round, with its time as a multiple of the first command's."""
    for folder in (ROOT / "src", ROOT / "benchmarks", Path(sys.prefix, "lib")):
        compileall.compile_dir(folder, quiet=2)
    timings = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            timings[name].append(time_once(command))
    medians = {name: sorted(runs, key=lambda run: run.seconds)[(rounds - 1) // 2] for name, runs in timings.items()}
    first = next(iter(medians.values())).seconds
    for name, run in medians.items():
        figures = f"{run.seconds:8.2f} s{run.seconds / first:7.2f}x{run.megabytes:7.0f} MB"
        print(f"{name:24}{figures}   {'' if quiet else run.output}", flush=True)
    return medians

"""The figures in docs/performance.md. Run `python -m benchmarks NAME` from the project's folder, on Debian."""

import argparse
from importlib import import_module

# Only the chosen module is imported, since a child's peak memory starts at its parent's.
MODULES = {
    "race": ("race", "latency", "start-up"),
    "extensions": ("extensions",),
    "storage": ("storage",),
    "modes": ("processes", "celery", "workers", "coordinator"),
    "browser": ("browser", "sitemaps"),
    "scale": ("scale",),
    "shapes": ("interfaces", "tls", "many-hosts", "wide-page"),
    "questions": ("questions", "audit", "questions-at-scale"),
    "extraction": ("extraction",),
    "content": ("main-content", "markdown"),
    "search": ("search",),
    "service": ("service",),
}
HOMES = {name: module for module, names in MODULES.items() for name in names}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("name", choices=HOMES)
parser.add_argument("arguments", nargs="*", help="as its docstring says")
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()
benchmark = getattr(import_module(f"benchmarks.{HOMES[options.name]}"), options.name.replace("-", "_"))
benchmark(options.rounds, *options.arguments)

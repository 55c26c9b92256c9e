"""The figures in docs/performance.md. Run `python -m benchmarks NAME` from the project's folder, on Debian."""

import argparse

from benchmarks import browser, content, extensions, extraction, modes, questions, race, scale, search, service, storage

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
    "questions": questions.questions,
    "audit": questions.audit,
    "questions-at-scale": questions.questions_at_scale,
    "extraction": extraction.extraction,
    "main-content": content.main_content,
    "markdown": content.markdown,
    "search": search.search,
    "service": service.service,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("name", choices=BENCHMARKS)
parser.add_argument("arguments", nargs="*", help="as its docstring says")
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()
BENCHMARKS[options.name](options.rounds, *options.arguments)

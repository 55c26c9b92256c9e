"""The viewer's files as one HTML page that needs nothing else."""

import hashlib
import json
from base64 import b64encode
from html import escape
from pathlib import Path

MARK = '<meta name="generator" content="graph-crawler">'

_MAP_SCRIPTS = ("dom.js", "layout.js", "painter.js", "map.js")
_REPORT_SCRIPTS = (*_MAP_SCRIPTS, "panels.js", "report.js")


def report_page(title: str, data: object) -> str:
    return _page(title, "report.html", data, "'none'", _script(_REPORT_SCRIPTS))


def live_page() -> str:
    """A report that it opens inherits its policy, which must therefore allow that script too."""
    return _page(
        "graph-crawler", "live.html", None, "'self'", _script((*_MAP_SCRIPTS, "live.js")), _script(_REPORT_SCRIPTS)
    )


def _script(names: tuple[str, ...]) -> str:
    return '"use strict";\n' + "".join(map(_read, names))


def _page(title: str, body: str, data: object, connects_to: str, script: str, *allowed: str) -> str:
    """Only our own script may run, by its hash. Crawled text is in `data`, which holds no `<`."""
    digests = (b64encode(hashlib.sha256(each.encode()).digest()).decode() for each in (script, *allowed))
    sources = " ".join(f"'sha256-{digest}'" for digest in digests)
    policy = (
        f"default-src 'none'; script-src {sources}; style-src 'unsafe-inline'; img-src data:; "
        f"connect-src {connects_to}; base-uri 'none'; form-action 'none'"
    )
    inert = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return (
        f'<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8">{MARK}\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta name="referrer" content="no-referrer"><link rel="icon" href="data:,">\n'
        f"<title>{escape(title)}</title><style>{_read('viewer.css')}</style>\n{_read(body)}"
        f'<script type="application/json" id="data">{inert}</script>\n<script>{script}</script></html>\n'
    )


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")

"""The viewer's files as one HTML page that needs nothing else."""

import hashlib
import json
from base64 import b64encode
from html import escape
from pathlib import Path

MARK = '<meta name="generator" content="graph-crawler">'

_SHARED_SCRIPTS = ("dom.js", "layout.js", "painter.js", "map.js")


def report_page(title: str, data: object) -> str:
    return _page(title, "report", data, "panels.js")


def live_page() -> str:
    return _page("graph-crawler", "live", None, connects_to="'self'")


def _page(title: str, name: str, data: object, *scripts: str, connects_to: str = "'none'") -> str:
    """Only our own script may run, by its hash. Crawled text is in `data`, which holds no `<`."""
    script = '"use strict";\n' + "".join(map(_read, (*_SHARED_SCRIPTS, *scripts, f"{name}.js")))
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; img-src data:; "
        f"connect-src {connects_to}; base-uri 'none'; form-action 'none'"
    )
    inert = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return (
        f'<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8">{MARK}\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta name="referrer" content="no-referrer"><link rel="icon" href="data:,">\n'
        f"<title>{escape(title)}</title><style>{_read('viewer.css')}</style>\n{_read(f'{name}.html')}"
        f'<script type="application/json" id="data">{inert}</script>\n<script>{script}</script></html>\n'
    )


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")

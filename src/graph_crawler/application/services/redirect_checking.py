import os
from collections.abc import Iterable, Mapping
from typing import Any

from graph_crawler.application.services.saved_graphs import Location, graph_from
from graph_crawler.application.services.targets import web_target
from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.application.use_cases.audit.redirect_verdicts import RedirectRow, judge
from graph_crawler.domain import urls
from graph_crawler.domain.errors import ConfigError, StartFailed
from graph_crawler.infrastructure.url_tables import Row, is_address, read_redirect_table

Redirects = Location | Mapping[str, str | None] | Iterable[str | tuple[str, str | None]]

_ONLY_THESE = {"follow_links": False, "same_domain": False, "default_plugins": False, "max_pages": None}


def check_redirects(redirects: Redirects, *, site: str | None = None, **options: Any) -> list[RedirectRow]:
    """One verdict for each row of a file, each old URL, or each pair of an old and a new one.

    `site` is where paths are. `options` are those of `crawl`.
    """
    if "base_url" in options:
        raise ConfigError("to check paths on a staging server, give its address as site, not base_url")
    root = site and urls.normalize(web_target(site))
    rows = [_row(*cells, root) for cells in _cells(redirects)]
    usable = [row for row in rows if not row.detail]
    if usable:
        starts = [row.url for row in usable]
        if not options.keys() & {"auth", "headers", "cookies"}:  # which would go to these hosts too
            named = (row.expected for row in usable if row.expected and row.expected[0] != "/")
            starts += {urls.origin_of(url): url for url in named}.values()  # so that a private one may be reached
        try:
            graph = graph_from(starts, None, options, _ONLY_THESE)
        except StartFailed as failure:
            graph = failure.graph
        crawled = AuditedSite.of(graph)
        for row in usable:
            judge(row, crawled)
    return rows


def _cells(redirects: Redirects) -> list[Row]:
    if isinstance(redirects, str | os.PathLike):
        return read_redirect_table(redirects)
    entries = redirects.items() if isinstance(redirects, Mapping) else redirects
    pairs = ((entry, None) if isinstance(entry, str) else entry for entry in entries)
    return [(line, old.strip(), (new or "").strip()) for line, (old, new) in enumerate(pairs, 1)]


def _row(line: int, old: str, new: str, root: str | None) -> RedirectRow:
    """One that cannot be checked says why in `detail`."""
    if old.startswith("/") and not root:
        raise ConfigError(f"line {line} has the path {old!r:.80}: say which site it is on, with --site URL")
    url = urls.resolve(root, old) if root and old.startswith("/") else _address(old)
    expected = new if new.startswith("/") else _address(new)
    row = RedirectRow(line, url or urls.without_credentials(old), expected)
    if not url or (new and not expected):
        row.detail = (
            f"{urls.without_credentials(new if url else old)!r:.80} is neither a URL nor a path that begins with /"
        )
    return row


def _address(text: str) -> str | None:
    try:
        return urls.normalize(web_target(text)) if is_address(text) else None
    except ConfigError:
        return None

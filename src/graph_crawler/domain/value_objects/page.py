"""The records that carry a page from the scan to the graph and on to storage."""

from datetime import datetime
from typing import Any

from msgspec import Struct

from graph_crawler.domain.value_objects.links import Links
from graph_crawler.domain.value_objects.outcome import Outcome


class Page(Struct, omit_defaults=True):
    """What is known of a node beyond the graph's columns. Most unfetched nodes have none."""

    content_type: str | None = None
    metadata: dict[Any, Any] = {}
    user_data: dict[Any, Any] = {}
    content_hash: str | None = None
    fetched_at: datetime | None = None
    response_time: float | None = None
    size: int | None = None
    etag: str | None = None
    last_modified: str | None = None
    plugin_errors: dict[str, str] = {}
    should_scan: bool | None = None  # set only where it differs from what the outcome implies
    was_unreachable: bool = False  # it failed before any request got to its host, so a resume tries again
    check_only: bool = False  # an asset or outside link: it gets a status, and is no page of the crawl
    fragments: dict[str, list[str]] = {}  # that it links to, by URL
    ids: list[str] | None = None  # that a fragment may name; None where they were not recorded
    unusable_hrefs: list[str] = []  # that were meant as links
    can_create_edges: bool = True
    priority: int = 0
    extra: dict[str, Any] = {}  # the fields that a Node subclass adds
    edge_extra: dict[str, dict[str, Any]] = {}  # likewise for its edges, by target URL
    unlinked: dict[str, tuple[str, int]] = {}  # anchor text and tags by URL, where a rule forbade the edge


class Visit(Struct, array_like=True):
    """All that fetching and scanning one URL gave. It is small, and holds no HTML."""

    outcome: Outcome
    page: Page
    reason: str | None = None
    status_code: int | None = None
    text: bytes | None = None
    links: Links | None = None
    redirect_to: str | None = None
    set_cookie: bool = False
    unchanged: bool = False  # taken over from an earlier crawl


def encode_text(text: str) -> bytes:
    """Text is kept as UTF-8: one wide character would double or quadruple a Python string."""
    return text.encode("utf-8", "surrogatepass")


def decode_text(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")

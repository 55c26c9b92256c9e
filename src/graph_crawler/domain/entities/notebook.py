"""A graph as a notebook shows it."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from graph_crawler.domain.wording import count

if TYPE_CHECKING:
    from graph_crawler.domain.entities.graph import Graph

_MOST_BARS = 10


def summary_html(graph: Graph) -> str:
    stats, ending = graph.stats, f" · {graph.stop_reason}" if graph.stop_reason else ""
    totals = f"{count(stats.pages, 'page')} · {count(stats.edges, 'link')} · {stats.broken:,} broken{ending}"
    charts = _chart("Outcome", stats.outcomes) + _chart("Status", stats.status_codes) + _chart("Depth", stats.depths)
    return (
        f"<div><b>{escape(graph.root_url or 'An empty graph')}</b><br>{totals}"
        f'<div style="display:flex;flex-wrap:wrap;gap:2em;align-items:start;margin-top:.5em">{charts}</div></div>'
    )


def _chart(title: str, counts: dict[str, int] | dict[int, int]) -> str:
    rows = [
        f'<tr><td>{name}<td style="text-align:right">{number:,}<td><div style="background:#5aa9ff;height:.8em;'
        f'width:{1 + 80 * number // max(counts.values())}px"></div>'
        for name, number in list(counts.items())[:_MOST_BARS]
    ]
    return f'<table><tr><th colspan="3" style="text-align:left">{title}{"".join(rows)}</table>' if rows else ""

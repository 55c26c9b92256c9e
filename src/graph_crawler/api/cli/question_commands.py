"""explain, rank and what-if."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import graph_crawler
from graph_crawler.api.cli.arguments import add_limit
from graph_crawler.api.cli.output import ExitCode, Paths, answer, columns, count, first_of
from graph_crawler.api.cli.saved_crawl import add_command, open_crawl

if TYPE_CHECKING:
    from graph_crawler.application.use_cases.analysis.explanation import Explanation, Link
    from graph_crawler.application.use_cases.analysis.movement import DepthMove, RankMove
    from graph_crawler.application.use_cases.analysis.ranking import BuriedPage, Ranking
    from graph_crawler.application.use_cases.analysis.what_if import Consequences

_ASIDE = 5  # lines for gateways and components


def add_to(commands: Any) -> None:
    explain = add_command(commands, "explain", "how to reach a URL, who links to it, and why it was crawled", _explain)
    explain.add_argument("url", metavar="URL", help="or its path alone")
    add_limit(explain, 10)

    rank = add_command(commands, "rank", "the pages that links favour or neglect, gateways and components", _rank)
    rank.add_argument("--content-only", action="store_true", help="leave out links in menus and footers")
    rank.add_argument("--buried", action="store_true", help="list the pages that content cites least")
    add_limit(rank, 20)

    what_if = add_command(commands, "what-if", "what removing pages or changing links would do", _what_if)
    pair: dict[str, Any] = {"action": "append", "nargs": 2, "default": [], "metavar": ("FROM", "TO")}
    what_if.add_argument(
        "--remove", "--remove-page", action="append", default=[], metavar="PAGE", help="a page, or a prefix and *"
    )
    what_if.add_argument("--remove-link", **pair, help="a link to take away")
    what_if.add_argument("--add-link", **pair, help="a link to add")
    add_limit(what_if, 10)


def _explain(arguments: argparse.Namespace) -> int:
    graph = open_crawl(arguments)
    found = graph_crawler.explain(graph, arguments.url, within=arguments.within)
    answer(arguments, found, _explanation(found, Paths(graph), arguments.limit))
    return ExitCode.DONE


def _rank(arguments: argparse.Namespace) -> int:
    graph, narrowed = open_crawl(arguments), {"within": arguments.within, "limit": arguments.limit}
    if arguments.buried:
        pages = graph_crawler.buried(graph, **narrowed)
        answer(arguments, pages, _buried(pages, Paths(graph)))
    else:
        ranking = graph_crawler.rank(graph, content_only=arguments.content_only, **narrowed)
        answer(arguments, ranking, _ranking(ranking, Paths(graph)))
    return ExitCode.DONE


def _what_if(arguments: argparse.Namespace) -> int:
    graph = open_crawl(arguments)
    edits = {"remove_pages": arguments.remove, "remove_links": arguments.remove_link, "add_links": arguments.add_link}
    result = graph_crawler.what_if(graph, **edits, within=arguments.within)
    answer(arguments, result, _consequences(result, Paths(graph), arguments.limit))
    return ExitCode.DONE


def _explanation(found: Explanation, path: Paths, limit: int | None) -> Iterator[str]:
    yield found.url + (f"  {found.title:.100}" if found.title else "")
    yield f"  {found.why}"
    if found.aliases:
        yield "  also at " + ", ".join(first_of([*map(path, found.aliases)], _ASIDE))
    if found.redirects:
        yield from ["", "Redirects", *(f"  {hop.status_code or '...'} {path(hop.url)}" for hop in found.redirects)]
    if found.path is None:
        yield from ["", "No links lead here from the start"]
    elif found.path:
        yield from ["", f"{count(len(found.path), 'click')} from {path(found.path[0].source_url)}"]
        yield from columns([[_label(link), f"-> {path(link.target_url)}"] for link in found.path])
    if found.linked_from:
        in_template = sum("template" in link.link_type for link in found.linked_from)
        yield ""
        yield f"Linked from {count(len(found.linked_from), 'page')}" + (
            f", {in_template:,} of them in a menu or footer" if in_template else ""
        )
        yield from columns([[path(link.source_url), _label(link)] for link in found.linked_from], limit)


def _label(link: Link) -> str:
    notes = ", ".join(tag for tag in link.link_type if tag not in ("internal", "external"))
    return " ".join(filter(None, [link.anchor_text and f'"{link.anchor_text:.60}"', notes and f"({notes})"])) or '""'


def _ranking(ranking: Ranking, path: Paths) -> Iterator[str]:
    rows = [
        [number, f"{page.score:.2%}", page.links_in, page.links_out, page.depth, path(page.url)]
        for number, page in enumerate(ranking.pages, 1)
    ]
    yield from columns([["", "rank", "in", "out", "depth", "page"], *rows], numbers=5)
    if ranking.total > len(rows):
        yield f"  of {count(ranking.total, 'page')}"
    yield from ["", "Gateways: the only way to other pages" if ranking.gateways else "No page is a gateway"]
    yield from columns(
        [[count(each.pages_behind, "page"), f"behind {path(each.url)}"] for each in ranking.gateways[:_ASIDE]],
        numbers=1,
    )
    yield from ["", f"{count(ranking.component_count, 'component')}, within which each page leads to every other"]
    yield from columns(
        [[count(each.pages, "page"), f"around {path(each.url)}"] for each in ranking.components[:_ASIDE]], numbers=1
    )
    yield from _caveat(ranking.gap)


def _buried(pages: list[BuriedPage], path: Paths) -> Iterator[str]:
    yield "Least cited pages. Menus, footers and index pages do not count as citing."
    rows = [[page.support, page.index_links, page.depth, path(page.url), f"{page.title or '':.50}"] for page in pages]
    yield from columns([["cited", "indexed", "depth", "page", ""], *rows], numbers=3)


def _consequences(result: Consequences, path: Paths, limit: int | None) -> Iterator[str]:
    if result.removed:
        yield f"Removing {count(len(result.removed), 'page')} breaks {count(result.broken_links, 'link')}"
    yield f"{count(len(result.unreachable), 'page')} would become unreachable"
    yield from columns([[path(url)] for url in result.unreachable], limit)
    if result.reachable:
        yield f"{count(len(result.reachable), 'page')} would become reachable"
        yield from columns([[path(url)] for url in result.reachable], limit)
    yield f"{count(len(result.depths), 'page')} would change depth"
    yield from depth_lines(result.depths, path, limit)
    yield f"{count(len(result.ranks), 'page')} would notably change rank"
    yield from rank_lines(result.ranks, path, limit)
    yield from _caveat(result.gap)


def depth_lines(moves: list[DepthMove], path: Paths, limit: int | None) -> list[str]:
    return columns([[f"{move.before} -> {move.after}", path(move.url)] for move in moves], limit, numbers=1)


def rank_lines(moves: list[RankMove], path: Paths, limit: int | None) -> list[str]:
    return columns([[f"{move.before:.3%} -> {move.after:.3%}", path(move.url)] for move in moves], limit, numbers=1)


def _caveat(gap: str | None) -> list[str]:
    return ["", f"This is only part of the site: {gap}."] if gap else []

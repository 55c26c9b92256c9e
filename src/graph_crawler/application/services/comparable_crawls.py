"""Two graphs for a diff, either of which may have yet to be crawled."""

from typing import Any

from graph_crawler.application.services.folder_address import declared_base, folder_named
from graph_crawler.application.services.saved_graphs import graph_from, is_saved
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.urls import folder_of

_SHARED = ("check_assets", "check_fragments", "use_sitemaps", "url_rules", "stay_under", "max_pages", "base_url")


def comparable_crawls(sides: list[tuple[str, str | None]], base_url: str | None) -> list[Graph]:
    """Each side is a target and a crawl's name. One that is crawled here is crawled as the other was."""
    graphs: dict[int, Graph] = {}
    for at in sorted(range(len(sides)), key=lambda at: (not is_saved(sides[at][0]), bool(folder_named(sides[at][0])))):
        target, name = sides[at]
        other = next(iter(graphs.values()), None)
        options = declared_base(target) if other is None else _options_of(other, bool(folder_named(target)))
        graphs[at] = graph_from(target, name, {}, options | ({"base_url": base_url} if base_url else {}))
    return [graphs[at] for at in sorted(graphs)]


def _options_of(graph: Graph, for_folder: bool) -> dict[str, Any]:
    options = {name: value for name, value in graph.info.options.items() if name in _SHARED}
    if for_folder and "base_url" not in options and graph.root_url:
        pages = [url for url, is_scanned in zip(graph.table.urls, graph.table.scanned(), strict=True) if is_scanned]
        start = folder_of(pages[0]) if pages else graph.root_url
        options["base_url"] = start if all(url.startswith(start) for url in pages) else graph.root_url
    return options

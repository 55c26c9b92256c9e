"""What a crawl found, in a screenful."""

from collections import Counter
from typing import Any

from graph_crawler.api.cli.output import count
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.value_objects.links import row_targets
from graph_crawler.domain.value_objects.outcome import SHELL, Outcome, StopReason, has_failed

_SHOWN = 5
_ENDINGS = {
    StopReason.COMPLETE: "complete",
    StopReason.MAX_PAGES: "stopped at max_pages",
    StopReason.TIMEOUT: "stopped at its timeout",
    StopReason.STOPPED: "stopped",
    StopReason.INTERRUPTED: "interrupted",
    None: "still running, or killed",
}
_RESUME_WITH = {StopReason.MAX_PAGES: " --max-pages none", StopReason.TIMEOUT: " --timeout none"}
_LABELS = {
    Outcome.REDIRECT: "redirecting",
    Outcome.EXTERNAL: "on other sites",
    Outcome.PENDING: "not fetched yet",
    Outcome.TOO_DEEP: "beyond max_depth",
    Outcome.ROBOTS: "forbidden by robots.txt",
    Outcome.EXCLUDED: "excluded",
    Outcome.TRAP: "skipped as endless",
}


def as_data(graph: Graph) -> dict[str, Any]:
    info = graph.info
    about = {"start_urls": info.start_urls, "stop_reason": info.stop_reason, "started_at": info.started_at}
    return about | {"seconds": info.seconds, "options": info.options, **graph.stats}


def as_lines(graph: Graph, saved_as: str) -> list[str]:
    info, stats = graph.info, graph.stats
    site = info.start_urls[0] if info.start_urls else "".join(info.targets[:1]) or "A graph"
    others = f" and {len(info.start_urls) - 1} more" if len(info.start_urls) > 1 else ""
    timing = f": {_ENDINGS[info.stop_reason]}, {info.seconds:.1f} s" if info.started_at else ""
    depth = f", up to {count(stats.max_depth, 'click')} deep" if stats.max_depth else ""
    lines = [f"{site}{others}{timing}", f"  {count(stats.pages, 'page')}, {count(stats.edges, 'link')}{depth}"]
    lines += [
        f"  {count(stats.outcomes[key], 'URL')} {label}" for key, label in _LABELS.items() if key in stats.outcomes
    ]
    lines += [f"  the plugin {name} failed on {count(pages, 'page')}" for name, pages in stats.plugin_errors.items()]
    if shells := graph.table.reasons.count(SHELL):
        lines.append(f"  {count(shells, 'page')} may be filled in by scripts: try --driver auto")
    lines += _broken(graph)
    if saved_as:
        lines += ["", f"Saved in {saved_as}"]
        if Outcome.PENDING in stats.outcomes:
            lines.append(f"To go on: graph-crawler resume {saved_as}{_RESUME_WITH.get(info.stop_reason, '')}")  # type: ignore[arg-type]
        else:
            lines.append(f"Next: graph-crawler audit {saved_as}, or report, rank, search or export")
    return lines


def _broken(graph: Graph) -> list[str]:
    """The most linked first."""
    table = graph.table
    broken = {index for index, status in enumerate(table.statuses) if has_failed(table.outcomes[index], status)}
    if not broken:
        return ["  nothing broken was found"]
    links, first_source = Counter(dict.fromkeys(sorted(broken), 0)), dict[int, int]()
    for source, row in enumerate(table.rows):
        for target in broken.intersection(row_targets(row)) if row else ():
            links[target] += 1
            first_source.setdefault(target, source)
    lines = [f"  {count(len(broken), 'URL')} broken or unreadable:"]
    for index, sources in links.most_common(_SHOWN):
        lines.append(f"    {table.urls[index]:.200}: {table.reasons[index]}")
        if sources:
            more = f" and {sources - 1:,} more" if sources > 1 else ""
            lines.append(f"      linked from {table.urls[first_source[index]]:.200}{more}")
    return lines + [f"    and {len(broken) - _SHOWN:,} more"] * (len(broken) > _SHOWN)

from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import StartFailed
from graph_crawler.domain.value_objects.links import row_targets
from graph_crawler.domain.value_objects.outcome import Outcome

_REMEDY_BY_STATUS = {
    401: "it wants a login: give auth, cookies or headers",
    403: "it may want a login (auth, cookies, headers) or another user_agent",
    429: "try later, with a request_delay",
}
_REMEDY_BY_OUTCOME = {
    Outcome.ROBOTS: "if the site is yours, turn respect_robots off",
    Outcome.EXTERNAL: "start there, or add its host to allowed_domains",
    Outcome.PENDING: "raise timeout",
}


def start_failure(graph: Graph) -> StartFailed:
    """Say why the first start URL gave no page, and what to do about it."""
    table, starts = graph.table, graph.info.start_urls or graph.table.urls[:1]
    first = index = table.ids[starts[0]]
    while table.outcomes[index] is Outcome.REDIRECT and table.rows[index]:
        index = row_targets(table.rows[index])[0]
    status, outcome = table.statuses[index], table.outcomes[index]
    remedy = _REMEDY_BY_OUTCOME.get(outcome)
    if outcome is Outcome.FETCHED:
        remedy = _REMEDY_BY_STATUS.get(status) or ("try later" if status >= 500 else "check the address")
    where = f"{starts[0]:.200}" + (f", which redirects to {table.urls[index]:.200}" if index != first else "")
    reason = table.reasons[index] or "the crawl's time ran out before it answered"
    others = f" (the other {len(starts) - 1} gave no page either)" if len(starts) > 1 else ""
    return StartFailed(f"could not crawl {where}: {reason}{f'; {remedy}' if remedy else ''}{others}", graph)

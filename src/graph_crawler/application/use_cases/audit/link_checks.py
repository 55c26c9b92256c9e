"""Links that lead nowhere, or not where they should."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from urllib.parse import unquote

import numpy as np

from graph_crawler.application.use_cases.analysis.explanation import redirect_chain
from graph_crawler.application.use_cases.analysis.link_columns import Flags, where
from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.application.use_cases.audit.check import check
from graph_crawler.application.use_cases.audit.findings import Problem, Severity
from graph_crawler.application.use_cases.audit.grouping import MANY
from graph_crawler.domain import urls
from graph_crawler.domain.value_objects.links import Tag
from graph_crawler.domain.value_objects.outcome import SHELL, Outcome


@check("broken-link", Severity.ERROR, "broken link")
def broken_links(site: AuditedSite) -> Iterator[Problem]:
    yield from _broken(site, site.is_clickable | site.links.having(Tag.PAGINATION))
    yield from _start_urls(site, _dead(site))


@check("broken-asset", Severity.ERROR, "broken asset")
def broken_assets(site: AuditedSite) -> Iterator[Problem]:
    return _broken(site, site.links.having(Tag.ASSET) & ~site.is_clickable)


@check("broken-external", Severity.ERROR, "broken outside link")
def broken_external(site: AuditedSite) -> Iterator[Problem]:
    for target, problem in site.edges_to(site.is_broken & ~site.is_internal, ~site.links.having(Tag.ESCAPING)):
        problem.detail, problem.cause = site.fate(target), f"to {urls.authority_of(site.urls[site.stops[target]])}"
        yield problem


@check("redirect-loop", Severity.ERROR, "looping link")
def redirect_loops(site: AuditedSite) -> Iterator[Problem]:
    for target, problem in site.edges_to(site.is_in_loop):
        problem.detail = f"redirect loop: {_route(site, redirect_chain(site, target))}"
        yield problem
    yield from _start_urls(site, site.is_in_loop)


@check("escapes-base-url", Severity.ERROR, "escaping link")
def escapes(site: AuditedSite) -> Iterator[Problem]:
    for target, problem in site.edges_to(~site.is_internal, site.links.having(Tag.ESCAPING)):
        prefix = site.root_url.removeprefix(urls.origin_of(site.root_url))
        if site.root_url + site.urls[target].split("/", 3)[3] in site.table.ids:
            problem.detail, problem.cause = f"lacks the prefix {prefix}", f"without the prefix {prefix}"
        else:
            problem.detail, problem.cause = f"leaves {prefix}", f"out of {prefix}"
        yield problem


@check("broken-fragment", Severity.ERROR, "broken fragment")
def broken_fragments(site: AuditedSite) -> Iterator[Problem]:
    table, stops = site.table, site.stops

    @cache
    def offered(url: str) -> frozenset[str] | None:
        """None where we cannot know."""
        end = stops[table.ids[url]] if url in table.ids else None
        ids = None if end is None or table.reasons[end] == SHELL else table.page(end).ids
        return None if ids is None else frozenset(ids)

    @lru_cache(maxsize=1)
    def template_of(page: int) -> set[str]:
        edges = slice(*site.links.starts[page : page + 2])
        return {site.urls[target] for target in site.links.targets[edges][site.is_template[edges]]}

    missing = []
    for page in site.pages:
        for url, fragments in table.page(page.position).fragments.items() if page.has_fragments else ():
            if (ids := offered(url)) is not None and not ids.issuperset(fragments):
                missing += [(page, url, name) for name in dict.fromkeys(fragments) if _is_missing(name, ids)]
    own_uses = Counter(name for page, url, name in missing if url == page.url)
    for page, url, name in missing:
        is_repeated = url == page.url and own_uses[name] >= MANY
        cause = f"named #{name:.80}" if is_repeated else f"into {site.path(url)}"
        yield Problem(page.url, f"{url}#{name}", "no such id", cause, is_repeated or url in template_of(page.position))


@check("unusable-link")
def unusable_links(site: AuditedSite) -> Iterator[Problem]:
    for page in site.pages:
        for href in page.unusable_hrefs:
            yield Problem(page.url, None, href, "a link to a local file, or one that is malformed")


@check("redirect-chain")
def redirect_chains(site: AuditedSite) -> Iterator[Problem]:
    routes = {}
    for node in where(site.ended(Outcome.REDIRECT) & ~site.is_broken[site.stops] & ~site.is_in_loop):
        chain = redirect_chain(site, node)
        if sum(bool(site.statuses[hop]) for hop in chain[:-1]) > 1:  # one with no status is only a spelling
            routes[node] = _route(site, chain)
    is_head = np.isin(np.arange(site.size), list(routes))
    for target, problem in site.edges_to(np.ones(site.size, bool), is_head[site.links.targets]):
        problem.detail, problem.cause = routes[target], "a link through several redirects"
        yield problem


@check("mixed-content")
def mixed_content(site: AuditedSite) -> Iterator[Problem]:
    embeds = site.links.having(Tag.ASSET | Tag.FRAME)
    if embeds.any():
        is_plain = np.fromiter((url.startswith("http:") for url in site.urls), bool, site.size)
        embeds &= is_plain[site.links.targets] & ~is_plain[site.links.sources]
        for _, problem in site.edges_to(np.ones(site.size, bool), embeds):
            problem.cause = "an https page loads something over http"
            yield problem


def _is_missing(fragment: str, ids: frozenset[str]) -> bool:
    """As HTML finds a fragment. A script's route or state, and a quote to highlight, name no element."""
    name = fragment.partition(":~:")[0]
    is_for_script = name.startswith(("/", "!")) or "=" in name
    return not (name in ids or unquote(name) in ids or name.lower() in ("", "top") or is_for_script)


def _dead(site: AuditedSite) -> Flags:
    """Outside links and loops have checks of their own."""
    return site.is_broken & site.is_internal & ~site.is_in_loop


def _broken(site: AuditedSite, edges: Flags) -> Iterator[Problem]:
    @cache
    def live_folders() -> set[str]:
        answered = where(site.ended(Outcome.FETCHED) & (site.statuses < 400))
        return {outer for folder in {urls.folder_of(site.urls[node]) for node in answered} for outer in _nest(folder)}

    found = list(site.edges_to(_dead(site), edges))
    # Many targets lie in one dead folder, or have one name, as a template's relative link gives them.
    causes = {}
    for target in {target for target, _ in found}:
        url = site.urls[target]
        dead = next((each for each in _nest(urls.folder_of(url)) if each not in live_folders()), None)
        name = site.path(url).partition("?")[0].removesuffix("index.html").rstrip("/").rpartition("/")[2]
        causes[target] = [*([f"under {site.path(dead)}"] if dead else []), f"named {name:.80}"]
    uses = Counter(cause for each in causes.values() for cause in each)
    about = {target: (site.fate(target), max(each, key=uses.__getitem__)) for target, each in causes.items()}
    for target, problem in found:
        problem.detail, problem.cause = about[target]
        yield problem


def _nest(folder: str) -> list[str]:
    """A folder and those around it, outermost first."""
    return [folder[: at + 1] for at in range(len(urls.origin_of(folder)), len(folder)) if folder[at] == "/"]


def _start_urls(site: AuditedSite, is_faulty: Flags) -> Iterator[Problem]:
    for url in site.graph.info.start_urls:
        if (start := site.table.ids.get(url)) is not None and is_faulty[site.stops[start]]:
            yield Problem(url, url, f"a start URL: {site.fate(start)}")


def _route(site: AuditedSite, chain: list[int]) -> str:
    return " -> ".join(f"{site.path(site.urls[hop]):.100}" for hop in chain) or "to itself"

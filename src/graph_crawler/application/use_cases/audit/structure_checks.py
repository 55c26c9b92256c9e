"""Pages that are hard to get to, or away from."""

import re
from collections.abc import Iterator

import numpy as np

from graph_crawler.application.use_cases.analysis.digraph import UNREACHED
from graph_crawler.application.use_cases.analysis.link_columns import where
from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.application.use_cases.audit.check import check
from graph_crawler.application.use_cases.audit.findings import Problem
from graph_crawler.domain.value_objects.links import Tag
from graph_crawler.domain.value_objects.outcome import SHELL

DEEP = 4  # clicks

is_error_page = re.compile(r"/(?:[45]\d\d|not[-_]?found)(?:\.html?|/)?$").search  # which a host shows, unlinked


@check("orphan")
def orphans(site: AuditedSite) -> Iterator[Problem]:
    if site.gap is None and len(site.roots):
        for page in site.pages:
            if page.depth is None and not page.noindex and not is_error_page(page.url) and not site.defers(page):
                yield Problem(page.url, cause="no links lead to it from the start")


@check("dead-end")
def dead_ends(site: AuditedSite) -> Iterator[Problem]:
    links = site.links
    leads_on = (
        site.is_clickable & site.is_internal[links.targets] & (site.main[links.targets] != site.main[links.sources])
    )
    has_way_out = np.zeros(site.size, bool)
    has_way_out[site.main[links.sources[leads_on]]] = True
    has_way_out[links.targets[links.having(Tag.FRAME)]] = True  # the page around it has
    for position in where(site.is_page & ~has_way_out) if len(site.pages) > 1 else ():
        page = site.page_at[position]
        if page.follows_links and site.table.reasons[position] != SHELL:
            yield Problem(page.url, cause="it links to nothing else on the site")


@check("deep-page")
def deep_pages(site: AuditedSite) -> Iterator[Problem]:
    depths = site.click_depths
    for page in site.indexable:
        if (depth := depths[page.position]) != UNREACHED and depth > DEEP:
            yield Problem(page.url, None, f"{depth} clicks", f"more than {DEEP} clicks from the start")


@check("sitemap")
def sitemap_entries(site: AuditedSite) -> Iterator[Problem]:
    links = site.links
    is_noindex = np.isin(site.main, [page.position for page in site.pages if page.noindex])
    faults = {"a broken URL": site.is_broken[site.stops], "a noindex page": is_noindex}
    for fault, applies in faults.items():
        for edge in where(links.having(Tag.SITEMAP) & applies[links.targets]):
            yield Problem(site.urls[links.sources[edge]], site.urls[links.targets[edge]], cause=f"it lists {fault}")

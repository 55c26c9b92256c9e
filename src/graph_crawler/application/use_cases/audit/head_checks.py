"""What pages say of themselves to search engines."""

import re
from collections import Counter
from collections.abc import Iterator

from graph_crawler.application.use_cases.audit.audited_site import AuditedPage, AuditedSite
from graph_crawler.application.use_cases.audit.check import Check, check
from graph_crawler.application.use_cases.audit.findings import Problem

_LANGUAGE = re.compile(r"x-default|[a-z]{2,3}(?:-[a-z]{4})?(?:-(?!uk)[a-z]{2}|-\d{3})?", re.IGNORECASE).fullmatch


def missing(field: str) -> Check:
    @check(f"missing-{field}")
    def find(site: AuditedSite) -> Iterator[Problem]:
        cause = f"no {field}"
        return (Problem(page.url, cause=cause) for page in site.indexable if not getattr(page, field))

    return find


def duplicate(field: str) -> Check:
    @check(f"duplicate-{field}")
    def find(site: AuditedSite) -> Iterator[Problem]:
        # Copies of a whole page are another check's, and translations may share a name.
        pages = [page for page in site.indexable if getattr(page, field)]
        uses = Counter(getattr(page, field) for page in pages)
        pages = [page for page in pages if uses[getattr(page, field)] > 1]
        versions = {(getattr(page, field), page.translations or page.content_hash) for page in pages}
        uses, cause = Counter(value for value, _ in versions), f"the same {field} as another page"
        return (Problem(page.url, None, value, cause) for page in pages if uses[value := getattr(page, field)] > 1)

    return find


@check("canonical")
def canonicals(site: AuditedSite) -> Iterator[Problem]:
    for page in site.pages:
        if page.canonical and page.canonical != page.url and (fault := _canonical_fault(site, page, page.canonical)):
            yield Problem(page.url, page.canonical, cause=f"its canonical link {fault}")


@check("noindex")
def noindex_conflicts(site: AuditedSite) -> Iterator[Problem]:
    for page in site.pages:
        if page.noindex and site.defers(page):
            yield Problem(page.url, page.canonical, cause="noindex, and yet a canonical link to another page")
        elif page.noindex and page.depth == 0 and site.path(page.url) in ("/", "/index.html"):
            yield Problem(page.url, cause="the home page is noindex")


@check("hreflang")
def translations(site: AuditedSite) -> Iterator[Problem]:
    named = {
        page.position: {site.main[site.table.ids[url]] for _, url in page.hreflang if url in site.table.ids}
        for page in site.pages
        if page.hreflang
    }
    for position in named:
        page, seen = site.page_at[position], dict[str, str]()
        for code, url in page.hreflang:
            fault = _target_fault(site, url)
            other = site.page_at.get(site.main[site.table.ids[url]]) if url in site.table.ids else None
            if not _LANGUAGE(code):
                fault = "has no valid language code"
            elif seen.setdefault(code.lower(), url) != url:
                fault = "gives one language two URLs"
            elif not fault and other and position not in named.get(other.position, ()):
                fault = None if other is page else "is not returned"
            if fault:
                yield Problem(page.url, url or None, code, f"an hreflang link {fault}")


def _canonical_fault(site: AuditedSite, page: AuditedPage, url: str) -> str | None:
    if fault := _target_fault(site, url):
        return fault
    other = site.page_at[site.main[site.table.ids[url]]] if site.defers(page) else None
    return "names a page with another canonical" if other and site.defers(other) else None


def _target_fault(site: AuditedSite, url: str) -> str | None:
    if not url.startswith(("http://", "https://")):
        return "is not a web address"
    if (node := site.table.ids.get(url)) is None:
        return None
    if site.is_broken[site.stops[node]]:
        return "is broken"
    if site.stops[node] != node:
        return "redirects"
    other = site.page_at.get(site.main[node])
    return "names a noindex page" if other and other.noindex else None

"""Pages whose text is a copy, or an error message."""

from collections.abc import Iterator

from graph_crawler.application.use_cases.audit.audited_site import AuditedPage, AuditedSite
from graph_crawler.application.use_cases.audit.check import check
from graph_crawler.application.use_cases.audit.findings import Problem
from graph_crawler.application.use_cases.audit.similarity import similar_texts
from graph_crawler.application.use_cases.audit.structure_checks import is_error_page
from graph_crawler.domain.entities.change_strategies import hash_text
from graph_crawler.domain.value_objects.outcome import SHELL

_EMPTY = hash_text(b"")


@check("soft-404")
def soft_404s(site: AuditedSite) -> Iterator[Problem]:
    for position in site.soft_404s:
        if not is_error_page(url := site.urls[position]) or site.table.depth(position) is not None:
            yield Problem(url, None, site.page_at[position].title, "it says it was not found, yet answers 200")


@check("duplicate-content")
def exact_duplicates(site: AuditedSite) -> Iterator[Problem]:
    for first, *copies in _by_text(site):
        for copy in copies:
            yield Problem(copy.url, None, f"as {site.path(first.url)}", "the same text as another page")


@check("near-duplicate")
def near_duplicates(site: AuditedSite) -> Iterator[Problem]:
    pages = [first for first, *_ in _by_text(site)]
    for copy, original, share in similar_texts(len(pages), lambda at: site.table.text(pages[at].position) or b""):
        if not pages[copy].hreflang or pages[copy].translations != pages[original].translations:
            detail = f"about {share:.0%} like {site.path(pages[original].url)}"
            yield Problem(pages[copy].url, None, detail, "nearly the same text as another page")


def _by_text(site: AuditedSite) -> list[list[AuditedPage]]:
    groups, reasons = dict[str | None, list[AuditedPage]](), site.table.reasons
    for page in site.indexable:
        if page.content_hash != _EMPTY and reasons[page.position] != SHELL:
            group = groups.setdefault(page.content_hash, [])
            if not (group and page.hreflang and page.translations == group[0].translations):
                group.append(page)
    return list(groups.values())

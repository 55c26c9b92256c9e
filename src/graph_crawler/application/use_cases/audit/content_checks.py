"""Pages whose text is a copy, or an error message."""

from collections.abc import Iterator

from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.application.use_cases.audit.check import check
from graph_crawler.application.use_cases.audit.findings import Problem
from graph_crawler.application.use_cases.audit.similarity import similar_texts
from graph_crawler.application.use_cases.audit.structure_checks import is_error_page


@check("soft-404")
def soft_404s(site: AuditedSite) -> Iterator[Problem]:
    for position in site.soft_404s:
        if not is_error_page(url := site.urls[position]) or site.table.depth(position) is not None:
            yield Problem(url, None, site.page_at[position].title, "it says it was not found, yet answers 200")


@check("duplicate-content")
def exact_duplicates(site: AuditedSite) -> Iterator[Problem]:
    for first, *copies in site.by_text:
        for copy in copies:
            yield Problem(copy.url, None, f"as {site.path(first.url)}", "the same text as another page")


@check("near-duplicate")
def near_duplicates(site: AuditedSite) -> Iterator[Problem]:
    pages = [first for first, *_ in site.by_text]
    for copy, original, share in similar_texts(len(pages), lambda at: site.table.text(pages[at].position) or b""):
        if not pages[copy].hreflang or pages[copy].translations != pages[original].translations:
            detail = f"about {share:.0%} like {site.path(pages[original].url)}"
            yield Problem(pages[copy].url, None, detail, "nearly the same text as another page")

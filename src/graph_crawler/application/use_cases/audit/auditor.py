from collections.abc import Collection, Iterable

from graph_crawler.application.use_cases.audit import content_checks, head_checks, link_checks, structure_checks
from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.application.use_cases.audit.check import Check
from graph_crawler.application.use_cases.audit.coverage import not_checked
from graph_crawler.application.use_cases.audit.findings import Audit, Problem, Severity
from graph_crawler.application.use_cases.audit.grouping import findings_of
from graph_crawler.application.use_cases.audit.suppression import IgnoreRules, baseline_key
from graph_crawler.domain.errors import ConfigError, GraphCrawlerError, describe

BUILT_IN = (
    link_checks.broken_links,
    link_checks.broken_assets,
    link_checks.broken_fragments,
    link_checks.redirect_loops,
    link_checks.escapes,
    link_checks.broken_external,
    content_checks.soft_404s,
    link_checks.unusable_links,
    link_checks.mixed_content,
    link_checks.redirect_chains,
    structure_checks.orphans,
    structure_checks.dead_ends,
    structure_checks.deep_pages,
    structure_checks.sitemap_entries,
    head_checks.canonicals,
    head_checks.noindex_conflicts,
    head_checks.translations,
    *(kind(field) for kind in (head_checks.missing, head_checks.duplicate) for field in ("title", "description", "h1")),
    content_checks.exact_duplicates,
    content_checks.near_duplicates,
)


class Auditor:
    """Its settings are checked when it is made, so that a mistake in them costs no crawl."""

    def __init__(self, checks: Iterable[Check] = (), ignore: Iterable[str] = (), known: Collection[str] = ()) -> None:
        self.checks = {}
        for check in (*BUILT_IN, *checks):  # one of a built-in's name takes its place
            if not isinstance(check, Check):
                raise ConfigError(f"{check!r:.80} is not a check: decorate the function with @check('its-name')")
            self.checks[check.name] = check
        self._ignore = IgnoreRules([ignore] if isinstance(ignore, str) else ignore, self.checks)
        self._known = known

    def audit(self, site: AuditedSite, within: str | None = None) -> Audit:
        unchecked, is_shown = not_checked(site), site.matching(within)
        pages, is_complete = int(site.is_page.sum()), not any(each.is_gap for each in unchecked)
        result = Audit(site.root_url, pages, len(site.links.targets), [], unchecked, {}, is_complete)
        for check in sorted(self.checks.values(), key=lambda check: check.severity != Severity.ERROR):
            if check.name not in self._ignore.skipped:
                found = _run(check, site)
                if within is not None:
                    found = [each for each in found if is_shown[site.table.ids.get(each.page, 0)]]
                new = kept = self._ignore.kept(check, found, site)
                if self._known:
                    new = [each for each in kept if baseline_key(check.name, each, site.root_url) not in self._known]
                result.checks[check.name] = check.severity
                result.ignored += len(found) - len(kept)
                result.known += len(kept) - len(new)
                result.findings += findings_of(check, new, site)
        return result


def _run(check: Check, site: AuditedSite) -> list[Problem]:
    """By page, and each once: aliases hold the same links."""
    try:
        found = sorted(check.find(site), key=lambda problem: problem.page)
        if len(site.pages) < site.is_scanned.sum():
            found = list({(each.page, each.target, each.cause, each.detail): each for each in found}.values())
    except Exception as error:
        raise GraphCrawlerError(f"the check {check.name} raised {describe(error)}") from error
    return found

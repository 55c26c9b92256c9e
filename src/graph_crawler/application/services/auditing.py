"""`audit`: getting the graph, the baseline file, and the lines of a folder's files."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from graph_crawler.application.services.folder_address import declared_base
from graph_crawler.application.services.saved_graphs import Location, graph_from
from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.application.use_cases.audit.auditor import Auditor
from graph_crawler.application.use_cases.audit.check import Check
from graph_crawler.application.use_cases.audit.findings import Audit
from graph_crawler.application.use_cases.audit.suppression import baseline_key
from graph_crawler.application.use_cases.crawling.parts import Targets
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import ConfigError, GraphCrawlerError
from graph_crawler.domain.grouped import grouped
from graph_crawler.domain.paths import typed_path
from graph_crawler.domain.value_objects.config import AUDIT_CRAWL
from graph_crawler.infrastructure.baseline_file import read_baseline, write_baseline


def audit(
    target: Graph | Targets,
    *,
    checks: Iterable[Check] = (),
    ignore: Iterable[str] = (),
    baseline: Location | None = None,
    update_baseline: bool = False,
    within: str | None = None,
    name: str | None = None,
    **options: Any,
) -> Audit:
    """Audit a graph, a saved crawl, or a URL or folder, which is crawled with `options`.

    `checks` are added to the built-in ones. `ignore` takes a check's name, a pattern, or `check:pattern`.
    What the `baseline` file lists is left out; `update_baseline` writes all that is found to it.
    """
    if update_baseline and (baseline is None or within):
        raise ConfigError("updating a baseline needs its file, and the whole site: give baseline, and no within")
    known = read_baseline(baseline) if baseline and (not update_baseline or typed_path(baseline).exists()) else set()
    auditor = Auditor(checks, ignore, () if update_baseline else known)
    defaults = AUDIT_CRAWL if "base_url" in options else AUDIT_CRAWL | declared_base(target)
    graph = graph_from(target, name, options, defaults)
    result = auditor.audit(AuditedSite.of(graph), within)
    if baseline and update_baseline:
        if not result.is_complete:
            raise GraphCrawlerError(f"the baseline was left as it is: not checked were {result.not_checked[0].what}")
        keys = [baseline_key(each.check, problem, result.site) for each in result.findings for problem in each.problems]
        write_baseline(baseline, keys)
        result.findings, result.known = [], len(keys)
    for folder in filter(os.path.isdir, graph.info.targets):
        _name_files(result, Path(folder))
    return result


def _name_files(result: Audit, root: Path) -> None:
    """Paths are relative to the current folder where they can be, as editors and CI want them."""
    from graph_crawler.infrastructure.adapters.source_lines import lines_of
    from graph_crawler.infrastructure.transport.folder import Folder

    folder, here = Folder(root, result.site), os.path.join(Path.cwd().resolve(), "")  # noqa: PTH118
    problems = (problem for finding in result.findings for problem in finding.problems)
    for page, held in grouped(problems, lambda problem: problem.page).items():
        if page.startswith(result.site) and (path := folder.locate(page)):
            lines = {}
            if targets := {each.target for each in held if each.target and each.target.startswith("http")}:
                with suppress(OSError):  # it has changed since the crawl
                    lines = lines_of(Path(path).read_bytes(), page, targets)
            for problem in held:
                problem.file, problem.line = path.removeprefix(here), lines.get(problem.target or "")

from pathlib import Path

from graph_crawler.application.services.saved_graphs import Location
from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.application.use_cases.report.report_data import report_data
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.paths import typed_path
from graph_crawler.infrastructure.output_file import replacing
from graph_crawler.infrastructure.viewer.html_page import MARK, report_page


def report(graph: Graph, path: Location | None = None, *, within: str | None = None, overwrite: bool = False) -> str:
    """One HTML page that needs no network. It is also written to `path`, where it may replace an earlier report."""
    site = AuditedSite.of(graph)
    page = report_page(f"{site.root_url} report", report_data(site, within))
    if path is not None:
        with replacing(path, overwrite or _is_report(typed_path(path))) as draft:
            draft.write_text(page, "utf-8", newline="")
    return page


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return MARK.encode() in file.read(200)

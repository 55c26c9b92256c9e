"""The far side of a service's questions: a process that keeps the latest graphs loaded."""

import pickle
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from graph_crawler.application.services.auditing import audit
from graph_crawler.application.services.exporting import export
from graph_crawler.application.services.hosting.crawl_worker import error_body
from graph_crawler.application.services.reporting import report
from graph_crawler.application.services.saved_graphs import load, storage_at
from graph_crawler.application.services.search import search
from graph_crawler.application.services.storage_factory import create_storage
from graph_crawler.application.use_cases.analysis.explanation import explain
from graph_crawler.application.use_cases.analysis.paging import edge_rows, node_rows
from graph_crawler.application.use_cases.analysis.ranking import rank
from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.application.use_cases.diff.comparison import diff
from graph_crawler.application.use_cases.report.site_map import mapped, site_map
from graph_crawler.domain.dto.graph_mapper import GraphMapper
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import WrongState
from graph_crawler.domain.value_objects.export_formats import SUFFIXES

_KEPT = 2  # graphs, as a diff needs


class Source(NamedTuple):
    location: str
    name: str | None
    revision: int


def _write_export(graph: Graph, folder: Path, format: str, **options: Any) -> None:
    """One file: several are zipped."""
    name = {"sitemap": "sitemap", "llms": "llms"}.get(format, "crawl") + "".join(SUFFIXES[format][:1])
    export(graph, folder / "parts" / name, format, **options)
    first, *others = (folder / "parts").iterdir()
    if others or first.is_dir():
        shutil.make_archive(str(folder / "crawl"), "zip", folder / "parts")
    else:
        first.rename(folder / name)
    shutil.rmtree(folder / "parts")


def _write_graph(graph: Graph, folder: Path) -> None:
    with (folder / "graph.jsonl").open("wb") as file:
        file.writelines(msgspec.json.encode(batch) + b"\n" for batch in GraphMapper.to_batches(graph))


def _map(graph: Graph) -> dict[str, Any]:
    site = AuditedSite.of(graph)
    return site_map(site, mapped(site, site.matching(None)))


QUESTIONS: dict[str, Callable[..., Any]] = {
    "nodes": node_rows,
    "edges": edge_rows,
    "explain": explain,
    "rank": rank,
    "search": search,
    "audit": audit,
    "diff": diff,
    "map": _map,
    "report": lambda graph, folder, **options: bool(report(graph, folder / "report.html", **options)),
    "export": _write_export,
    "graph": _write_graph,
}


class QuestionWorker:
    def __init__(self) -> None:
        self._graphs: dict[Source, Graph] = {}

    async def answer(self, request: list[bytes]) -> bytes:
        """A pickle of JSON, or of an ErrorBody."""
        question, sources, arguments = pickle.loads(request[0])
        try:
            graphs = [await self._graph(Source(*source)) for source in sources]
            return pickle.dumps(msgspec.json.encode(QUESTIONS[question](*graphs, **arguments)))
        except Exception as error:
            return pickle.dumps(error_body(error, str(error)))

    async def close(self) -> None:
        return None

    async def _graph(self, source: Source) -> Graph:
        graph = self._graphs.pop(source, None)
        if graph is None:
            others = [(key, kept) for key, kept in self._graphs.items() if key[:2] != source[:2]]
            self._graphs = dict(others[1 - _KEPT :])
            del others
            storage: Any = create_storage(*storage_at(source.location, source.name))
            async with storage:
                if not await storage.exists():
                    raise WrongState("the crawl has saved no page")
            graph = load(source.location, name=source.name)
        self._graphs[source] = graph
        return graph

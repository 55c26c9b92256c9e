"""Questions about what a crawl has saved so far. Each is the library's function of that name."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from graph_crawler.api.rest.crawl_routes import Limit, Offset
from graph_crawler.api.rest.guard import SAFE_HEADERS, reply
from graph_crawler.api.rest.schemas import gives
from graph_crawler.application.services.hosting.question_desk import QuestionDesk
from graph_crawler.application.use_cases.analysis.explanation import Explanation
from graph_crawler.application.use_cases.analysis.ranking import Ranking
from graph_crawler.application.use_cases.audit.findings import Audit
from graph_crawler.application.use_cases.diff.changes import Diff
from graph_crawler.domain.dto.service_dto import Rows
from graph_crawler.domain.value_objects.export_formats import SUFFIXES
from graph_crawler.domain.value_objects.outcome import Outcome

Within = Annotated[str | None, Query(description="only URLs in which this regular expression is found")]
Page = Annotated[str | None, Query(description="a URL, or its path alone")]
Format = Annotated[str, Query(pattern=f"^({'|'.join(SUFFIXES)})$", json_schema_extra={"enum": list(SUFFIXES)})]

_CHUNK_BYTES = 1024 * 1024


def add_question_routes(router: APIRouter, desk: QuestionDesk) -> None:
    async def ask(question: str, *crawl_ids: str, **arguments: Any) -> Response:
        return reply(await desk.ask(question, crawl_ids, **arguments))

    async def download(question: str, crawl_id: str, media_type: str, **arguments: Any) -> Response:
        folder = Path(tempfile.mkdtemp(prefix="graph-crawler-"))
        try:
            await desk.ask(question, [crawl_id], folder=folder, **arguments)
            return _sending(next(folder.iterdir()), media_type)  # noqa: ASYNC240
        finally:
            shutil.rmtree(folder, ignore_errors=True)  # the open file outlives its name

    @router.get("/{crawl_id}/nodes", **gives(Rows, 404, 409))
    async def list_nodes(
        crawl_id: str,
        offset: Offset = 0,
        limit: Limit = 100,
        within: Within = None,
        outcome: Outcome | None = None,
        status_code: Annotated[int | None, Query(ge=0, le=999)] = None,
        depth: Annotated[int | None, Query(ge=0, lt=2**31 - 1)] = None,
        broken: bool | None = None,
        text: Annotated[bool, Query(description="add each page's text")] = False,
    ) -> Response:
        """In order of discovery, with the columns of an exported table."""
        filters = {"within": within, "outcome": outcome, "status_code": status_code, "depth": depth, "broken": broken}
        return await ask("nodes", crawl_id, offset=offset, limit=limit, text=text, **filters)

    @router.get("/{crawl_id}/edges", **gives(Rows, 404, 409))
    async def list_edges(
        crawl_id: str,
        offset: Offset = 0,
        limit: Limit = 100,
        within: Within = None,
        source: Page = None,
        target: Page = None,
        link_type: Annotated[str | None, Query(description="a tag, such as external or nofollow")] = None,
    ) -> Response:
        """By source, and then in page order. `within` narrows the sources."""
        filters = {"within": within, "source": source, "target": target, "link_type": link_type}
        return await ask("edges", crawl_id, offset=offset, limit=limit, **filters)

    @router.get("/{crawl_id}/explain", **gives(Explanation, 404, 409))
    async def explain(
        crawl_id: str, url: Annotated[str, Query(description="or its path alone")], within: Within = None
    ) -> Response:
        """How to reach a URL, who links to it, and why it was or was not crawled."""
        return await ask("explain", crawl_id, url=url, within=within)

    @router.get("/{crawl_id}/rank", **gives(Ranking, 404, 409))
    async def rank(crawl_id: str, content_only: bool = False, within: Within = None, limit: Limit = 20) -> Response:
        """PageRank, gateways and components."""
        return await ask("rank", crawl_id, content_only=content_only, within=within, limit=limit)

    @router.get("/{crawl_id}/search", **gives(list[dict[str, Any]], 404, 409))
    async def search(crawl_id: str, query: str, within: Within = None, limit: Limit = 10) -> Response:
        """By meaning if the crawl has vectors, and by full text otherwise."""
        return await ask("search", crawl_id, query=query, within=within, limit=limit)

    @router.get("/{crawl_id}/audit", **gives(Audit, 404, 409))
    async def audit(
        crawl_id: str,
        within: Within = None,
        ignore: Annotated[
            list[str] | None, Query(max_length=100, description="a check, a pattern, or check:pattern")
        ] = None,
    ) -> Response:
        """Assets and fragments are covered if the crawl had `check_assets` and `check_fragments`."""
        return await ask("audit", crawl_id, within=within, ignore=ignore or ())

    @router.get("/{crawl_id}/diff", **gives(Diff, 404, 409))
    async def diff(
        crawl_id: str,
        old: Annotated[str, Query(description="the earlier crawl's id")],
        strategy: Literal["hash", "metadata"] | None = None,
        within: Within = None,
    ) -> Response:
        """What changed from another crawl to this one."""
        return await ask("diff", old, crawl_id, strategy=strategy, within=within)

    @router.get("/{crawl_id}/map", **gives(dict[str, Any], 404, 409))
    async def site_map(crawl_id: str) -> Response:
        """What the live page draws. Its form may change between releases."""
        return await ask("map", crawl_id)

    @router.get("/{crawl_id}/report", **gives("text/html", 404, 409))
    async def report(crawl_id: str, within: Within = None) -> Response:
        """One HTML file that needs no network."""
        return await download("report", crawl_id, "text/html", within=within)

    @router.get("/{crawl_id}/export", **gives("application/octet-stream", 404, 409))
    async def export(
        crawl_id: str,
        format: Format = "csv",
        table: Literal["nodes", "links"] = "nodes",
        within: Within = None,
        chunk_size: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
    ) -> Response:
        """A format that makes several files gives them as a zip."""
        options = {"format": format, "table": table, "within": within, "chunk_size": chunk_size}
        return await download("export", crawl_id, "application/octet-stream", **options)

    @router.get("/{crawl_id}/graph", **gives("application/x-ndjson", 404, 409))
    async def graph(crawl_id: str) -> Response:
        """All of it, as one `GraphDTO` batch a line."""
        return await download("graph", crawl_id, "application/x-ndjson")


def _sending(path: Path, media_type: str) -> Response:
    file = path.open("rb")
    headers = {"Content-Disposition": f'attachment; filename="{path.name}"', "Content-Length": str(path.stat().st_size)}

    def chunks() -> Iterator[bytes]:
        with file:
            yield from iter(lambda: file.read(_CHUNK_BYTES), b"")

    return StreamingResponse(chunks(), 200, SAFE_HEADERS | headers, media_type)

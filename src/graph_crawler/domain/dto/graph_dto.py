"""The one serialised form of a graph, or of the part of one that changed. docs/storage.md describes it."""

from collections.abc import Sequence

from msgspec import Raw, Struct, field

from graph_crawler.domain.errors import StorageError
from graph_crawler.domain.value_objects.crawl_info import CrawlInfo
from graph_crawler.domain.value_objects.outcome import Outcome

FORMAT = "graph-crawler"
FORMAT_VERSION = 1
NO_PAGE = Raw()


class EdgeDTO(Struct, gc=False):
    """The edges that leave one node, as three lists of equal length."""

    to: Sequence[int]  # node ids
    anchor: Sequence[int]  # indexes into the graph's anchor texts
    tags: Sequence[int]


class NodeDTO(Struct, omit_defaults=True, gc=False):
    id: int  # from 0, in order of discovery
    url: str
    outcome: Outcome
    depth: int | None = None
    reason: str | None = None
    status_code: int | None = None
    internal: bool = True
    page: Raw = NO_PAGE  # a Page as JSON
    text: str | None = None
    links: EdgeDTO | None = None


class GraphDTO(Struct, kw_only=True):
    format: str = FORMAT
    version: int = FORMAT_VERSION
    crawl: CrawlInfo = field(default_factory=CrawlInfo)
    first_anchor: int = 0  # the index of `anchors[0]`; earlier ones came in earlier batches
    anchors: list[str] = []
    nodes: list[NodeDTO] = []


def check_format(name: object, version: object, source: str) -> None:
    if name != FORMAT or not isinstance(version, int):
        raise StorageError(f"{source} is not a crawl saved by graph-crawler")
    if version > FORMAT_VERSION:
        raise StorageError(
            f"{source} has format {version}, and this graph-crawler reads up to {FORMAT_VERSION}: upgrade it"
        )

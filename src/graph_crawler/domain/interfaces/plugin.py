"""The contract for code that runs on each node."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from graph_crawler.domain.lazy import default
from graph_crawler.domain.value_objects.links import Links
from graph_crawler.domain.value_objects.response import FetchResponse

if TYPE_CHECKING:
    from graph_crawler.domain.entities.node import Node
    from graph_crawler.domain.interfaces.parsing import IDocument, ITreeParser


class NodePluginType(StrEnum):
    ON_NODE_CREATED = "on_node_created"
    ON_BEFORE_SCAN = "on_before_scan"
    ON_HTML_PARSED = "on_html_parsed"
    ON_AFTER_SCAN = "on_after_scan"


class NodePluginContext:
    """What plugins read and change. `html`, `html_tree`, `document` and `node` cost nothing until read."""

    def __init__(
        self,
        node: Node | None = None,
        url: str = "",
        depth: int | None = 0,
        *,
        html: str | None = None,
        response: FetchResponse | None = None,
        parser: ITreeParser | None = None,
        metadata: dict[str, Any] | None = None,
        user_data: dict[str, Any] | None = None,
        should_scan: bool = True,
        can_create_edges: bool = True,
        priority: int = 0,
        make_node: Callable[[NodePluginContext], Node] | None = None,
    ) -> None:
        self.url = url or (node.url if node else "")
        self.depth = depth
        self.response = response or (None if html is None else FetchResponse(self.url, html))
        self.parser = parser
        self.metadata = {} if metadata is None else metadata
        self.user_data = {} if user_data is None else user_data
        self.should_scan = should_scan
        self.can_create_edges = can_create_edges
        self.priority = priority
        self.text = ""
        self.extracted_links: list[str] = []  # the URLs that the crawl will follow
        self.links = Links()  # their anchor texts and tags
        self.fragments: dict[str, list[str]] = {}  # with check_fragments: those that it links to, by URL
        self.ids: list[str] | None = None  # and those that it offers
        self.unusable_hrefs: list[str] = []
        self.errors: dict[str, str] = {}  # by plugin name
        self.made_node = node
        self.built_tree = False
        self.lent: tuple[object, ...] = (None, None, None)  # the metadata, user_data and text that the node was given
        self._make_node = make_node
        self._html: str | None = None
        self._tree: Any = None
        self._document: IDocument | None = None

    @property
    def node(self) -> Node:
        if self.made_node is None:
            make = self._make_node
            self.made_node = make(self) if make else default("node_class")(url=self.url, depth=self.depth)
        return self.made_node

    @property
    def html(self) -> str | None:
        if self._html is None and self.response is not None:
            self._html = self.response.html
        return self._html

    @html.setter
    def html(self, html: str | None) -> None:
        """Later plugins see the new markup. None drops the page's HTML and trees."""
        self._html = self._tree = self._document = None
        if html is None:
            self.response = None
        else:
            self.response = self.response or FetchResponse(self.url)
            self.response.html = html

    @property
    def html_tree(self) -> Any:
        """The page as the crawl's `tree_parser` builds it: by default a BeautifulSoup."""
        if self._tree is None and (html := self.html) is not None:
            self._tree = (self.parser or default("tree_parser")()).parse(html)
            self.built_tree = True
        return self._tree

    @property
    def document(self) -> IDocument:
        if self._document is None:
            self._document = default("document")(self.url, self.response or FetchResponse(self.url, ""))
        return self._document


class BaseNodePlugin(ABC):
    """`execute` runs at the hook that `plugin_type` names. Any method may be async."""

    config: Mapping[str, Any] = MappingProxyType({})

    def __init__(self, config: Mapping[str, Any] | None = None) -> None:
        self.config = dict(config or {})

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def plugin_type(self) -> NodePluginType:
        return NodePluginType.ON_HTML_PARSED

    @abstractmethod
    def execute(self, context: NodePluginContext) -> NodePluginContext | Awaitable[NodePluginContext | None] | None: ...

    def setup(self) -> Awaitable[None] | None:
        """Runs before each crawl."""
        return None

    def teardown(self) -> Awaitable[None] | None:
        """Runs after each crawl, however it ended."""
        return None

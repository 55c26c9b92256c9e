from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ConfigDict, Field, computed_field, field_validator, model_validator

from graph_crawler.domain import urls
from graph_crawler.domain.lazy import default
from graph_crawler.domain.value_objects.lifecycle import NodeLifecycle
from graph_crawler.domain.value_objects.outcome import Outcome

if TYPE_CHECKING:
    from graph_crawler.domain.interfaces.plugin import NodePluginContext

DEPENDENCIES = ("plugin_manager", "tree_parser", "hash_strategy")


class Node(BaseModel):
    """One URL and what the crawl learnt of it. Subclass it to add fields."""

    # Extra fields are kept so that a subclass's data survives a load without that class.
    model_config = ConfigDict(extra="allow", defer_build=True)

    url: str = Field(frozen=True)
    depth: int | None = Field(default=0, ge=0, lt=2**31 - 1)
    outcome: Outcome = Outcome.PENDING
    reason: str | None = None
    status_code: int | None = Field(default=None, ge=0, le=999)
    content_type: str | None = None
    metadata: dict[Any, Any] = Field(default_factory=dict)
    user_data: dict[Any, Any] = Field(default_factory=dict)
    content_hash: str | None = None
    should_scan: bool = True
    can_create_edges: bool = True
    priority: int = 0
    fetched_at: datetime | None = None
    response_time: float | None = None
    size: int | None = None
    etag: str | None = None
    last_modified: str | None = None
    plugin_errors: dict[str, str] = Field(default_factory=dict)

    # A string, or a graph's handle on one that is read from its shelf when asked for.
    stored_text: Any = Field(default=None, alias="text", exclude=True, repr=False)
    plugin_manager: Any = Field(default=None, exclude=True, repr=False)
    tree_parser: Any = Field(default=None, exclude=True, repr=False)
    hash_strategy: Any = Field(default=None, exclude=True, repr=False)

    @computed_field(repr=False)  # type: ignore[prop-decorator]
    @property
    def node_id(self) -> str:
        """Derived from the URL, so equal across crawls."""
        return urls.node_id_of(self.url)

    @computed_field(repr=False)  # type: ignore[prop-decorator]
    @property
    def lifecycle_stage(self) -> NodeLifecycle:
        return NodeLifecycle.URL_STAGE if self.content_hash is None else NodeLifecycle.HTML_STAGE

    @computed_field(repr=False)  # type: ignore[prop-decorator]
    @property
    def text(self) -> str | None:
        """The page's visible text, or None if it was not scanned."""
        return None if self.stored_text is None else str(self.stored_text)

    @text.setter
    def text(self, text: str | None) -> None:
        self.stored_text = text

    @property
    def text_content(self) -> str | None:
        return self.text

    @model_validator(mode="before")
    @classmethod
    def _drop_derived_fields(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        kept = {name: value for name, value in data.items() if name == "text" or name not in cls.model_computed_fields}
        if "text_content" in kept:
            kept["text"] = kept.pop("text_content")
        return kept

    @field_validator("url")
    @classmethod
    def _normalize_url(cls, url: str) -> str:
        if (normal := urls.normalize(url, keep_route=True)) is None:
            raise ValueError("a node's url must be an absolute http or https URL")
        return normal

    def model_post_init(self, context: Any, /) -> None:
        if isinstance(context, dict):  # being loaded, which fires no hook
            self.restore_dependencies(*map(context.get, DEPENDENCIES))
        elif self.plugin_manager is not None:
            self.plugin_manager.announce(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self.url == other.url and self.model_dump() == other.model_dump()

    def __hash__(self) -> int:
        return hash(self.url)

    def restore_dependencies(
        self, plugin_manager: Any = None, tree_parser: Any = None, hash_strategy: Any = None
    ) -> Self:
        """Give back the collaborators that serialisation leaves out."""
        for name, value in zip(DEPENDENCIES, (plugin_manager, tree_parser, hash_strategy), strict=True):
            if value is not None:
                setattr(self, name, value)
        return self

    async def process_html(self, html: str | bytes) -> list[str]:
        """Scan this markup as a crawl would, fill in the node, and return the URLs it links to."""
        links: list[str] = await default("scan_alone")(self, html)
        return links

    def _update_from_context(self, context: NodePluginContext) -> None:
        """Runs between ON_HTML_PARSED and ON_AFTER_SCAN. A subclass may extend it to fill its own fields."""
        self.metadata = context.metadata
        self.user_data = context.user_data
        self.text = context.text

"""What a scan needs from parsers and hashers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from graph_crawler.domain.value_objects.links import Links

if TYPE_CHECKING:
    from graph_crawler.domain.entities.node import Node


class IDocument(Protocol):
    """The one fast parse that the built-in plugins share."""

    @property
    def tree(self) -> Any:
        """The turbohtml Document. Others read it too, so leave it as it is."""

    def links(self) -> Links: ...

    def metadata(self) -> dict[str, Any]: ...

    def text(self) -> str: ...

    def is_shell(self) -> bool:
        """Whether it looks as if scripts, which were not run, make its content."""

    def resolve(self, href: str) -> str | None:
        """The URL that an href on this page leads to."""


@runtime_checkable
class ITreeParser(Protocol):
    """Builds `context.html_tree`."""

    def parse(self, html: str) -> Any: ...


@runtime_checkable
class IHashStrategy(Protocol):
    """Decides what counts as a page's content."""

    def compute_hash(self, node: Node) -> str: ...

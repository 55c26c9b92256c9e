from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from graph_crawler.domain import urls


class Edge(BaseModel):
    """All the links from one page to another. Name each end by its URL, its node id, or both."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    source_url: str = Field(default="", frozen=True)
    target_url: str = Field(default="", frozen=True)
    source_node_id: str = Field(default="", frozen=True, repr=False)
    target_node_id: str = Field(default="", frozen=True, repr=False)
    anchor_text: str = Field(default="", frozen=True)
    link_type: frozenset[str] = Field(default=frozenset(), frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _complete_ends(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        data = dict(data)
        for end in ("source", "target"):
            if not data.get(f"{end}_node_id"):
                if (url := urls.normalize(data.get(f"{end}_url", ""), keep_route=True)) is None:
                    raise ValueError(f"an edge needs an http(s) {end}_url or a {end}_node_id")
                data[f"{end}_url"], data[f"{end}_node_id"] = url, urls.node_id_of(url)
        return data

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Edge) and self.model_dump() == other.model_dump()

    def __hash__(self) -> int:
        return hash((self.source_node_id, self.target_node_id))

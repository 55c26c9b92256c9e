from collections.abc import Mapping
from typing import Any, ClassVar

from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.urls import without_secrets
from graph_crawler.domain.value_objects.settings import REQUIRED, settings
from graph_crawler.infrastructure.persistence.durable import DurableStorage

CONNECT_SECONDS = 5
OPERATION_SECONDS = 120


class ServerStorage(DurableStorage):
    """One of the named crawls in a database. Settings: `url` and `name`."""

    schemes: ClassVar[tuple[str, ...]]

    def __init__(self, config: Mapping[str, Any] | str | None = None, **more: Any) -> None:
        given = {"url": config} if isinstance(config, str) else config
        chosen = settings("storage", {"url": REQUIRED, "name": "default"}, given, more)
        self._url: str = chosen["url"]
        self.name: str = chosen["name"]
        if not isinstance(self._url, str) or self._url.partition("://")[0] not in self.schemes:
            raise ConfigError(f"this storage needs a url that begins with {self.schemes[0]}://")
        if not isinstance(self.name, str) or not self.name.isprintable() or not 0 < len(self.name) <= 200:
            raise ConfigError(f"a crawl's name is 1 to 200 printable characters, not {self.name!r:.80}")
        self.label = f"the crawl {self.name!r} at {without_secrets(self._url)}"

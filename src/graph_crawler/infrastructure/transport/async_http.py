from typing import Any, ClassVar

from graph_crawler.infrastructure.transport.http import HTTPDriver


class AsyncDriver(HTTPDriver):
    """HTTPDriver preset for many hosts: more requests at once, and less patience with a host that is down."""

    concurrency = 256
    defaults: ClassVar[dict[str, Any]] = HTTPDriver.defaults | {"max_connections": 512, "connect_timeout": 10.0}

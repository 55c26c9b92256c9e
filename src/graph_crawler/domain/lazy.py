"""Late imports: how an inner layer gets an outer default, and how packages export names cheaply."""

import gc
import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

_STUB_IMPORT = re.compile(r"from graph_crawler\.(\S+) import \(?\s*(\w+)")
_CRAWLING = "application.use_cases.crawling"

DEFAULTS = {
    "graph_class": "domain.entities.graph:Graph",
    "node_class": "domain.entities.node:Node",
    "edge_class": "domain.entities.edge:Edge",
    "sequential": f"{_CRAWLING}.spider:GraphSpider",
    "multiprocessing": f"{_CRAWLING}.multiprocessing_spider:MultiprocessingSpider",
    "celery": f"{_CRAWLING}.celery_batch_spider:CeleryBatchSpider",
    "scan_alone": "application.services.lone_scan:scan_alone",
    "run_sync": "infrastructure.event_loop:run_sync",
    "plugins": "extensions.plugins.defaults:get_default_node_plugins",
    "merge_strategy": "application.context.merge_context:current_merge_strategy",
    "dependencies": "application.context.dependency_registry:configured_dependencies",
    "crawl": "api.sync_crawler:crawl",
    "crawler": "api.sync_crawler:Crawler",
    "save": "application.services.saved_graphs:save",
    "shelf": "infrastructure.persistence.shelf:SpillingShelf",
    "decode": "infrastructure.adapters.html_parsing:decode",
    "sitemap": "infrastructure.adapters.sitemap_parsing:parse_sitemap",
    "document": "infrastructure.adapters.html_document:HtmlDocument",
    "tree_parser": "infrastructure.adapters.tree_parsers:BeautifulSoupAdapter",
}


def load_attribute(reference: str) -> Any:
    """Import `"module:attr"`, where the module is named from the package's root."""
    module, _, attribute = reference.partition(":")
    collects = gc.isenabled()
    gc.disable()  # an import makes much that lives on and no garbage, so collecting only slows it
    try:
        return getattr(import_module(f"graph_crawler.{module}"), attribute)
    finally:
        if collects:
            gc.enable()


@cache
def default(name: str) -> Any:
    return load_attribute(DEFAULTS[name])


def _stand_in(name: str, missing: Exception) -> type:
    """It raises only when called, so that `import *` and `help` work without every extra."""

    def refuse(*given: Any, **named: Any) -> None:
        raise missing

    return type(name, (), {"__new__": refuse, "__doc__": str(missing)})


def exports(package: str, init_file: str) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    """A package's `__getattr__`, `__dir__` and `__all__`, from the imports in its `__init__.pyi`.

    That stub is the one list of public names: editors read it, and nothing is imported until it is used.
    """
    with open(init_file + "i", encoding="utf-8") as stub:  # noqa: PTH123  (pathlib is slow to import)
        homes = {name: module for module, name in _STUB_IMPORT.findall(stub.read())}

    def export(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        from graph_crawler.domain.errors import MissingExtra

        try:
            return load_attribute(f"{homes[name]}:{name}")
        except MissingExtra as missing:
            return _stand_in(name, missing)

    return export, lambda: list(homes), [name for name in homes if name[0] != "_"]

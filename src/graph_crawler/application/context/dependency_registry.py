import threading
from collections.abc import Callable
from typing import Any, ClassVar

from graph_crawler.domain.entities.registries import MergeStrategyRegistry
from graph_crawler.domain.lazy import default


class DependencyRegistry:
    """A program's defaults for what is not serialised. They are read when a crawl starts or a graph is loaded."""

    _lock = threading.RLock()
    _values: ClassVar[dict[str, Any]] = {}
    _factories: ClassVar[dict[str, Callable[[], Any] | None]] = {}  # each is called once, on first need

    @classmethod
    def configure(
        cls,
        plugin_manager: Any = None,
        plugin_manager_factory: Callable[[], Any] | None = None,
        tree_parser: Any = None,
        tree_parser_factory: Callable[[], Any] | None = None,
        hash_strategy: Any = None,
        hash_strategy_factory: Callable[[], Any] | None = None,
        node_class: type | None = None,
        edge_class: type | None = None,
        default_merge_strategy: str = "last",
    ) -> None:
        """Replace every default."""
        MergeStrategyRegistry.require(default_merge_strategy)
        with cls._lock:
            cls._values = {
                "plugin_manager": plugin_manager,
                "tree_parser": tree_parser,
                "hash_strategy": hash_strategy,
                "node_class": node_class,
                "edge_class": edge_class,
                "default_merge_strategy": default_merge_strategy,
            }
            cls._factories = {
                "plugin_manager": plugin_manager_factory,
                "tree_parser": tree_parser_factory,
                "hash_strategy": hash_strategy_factory,
            }

    @classmethod
    def get_context(
        cls,
        plugin_manager: Any = None,
        tree_parser: Any = None,
        hash_strategy: Any = None,
        node_class: type | None = None,
        edge_class: type | None = None,
        default_merge_strategy: str | None = None,
    ) -> dict[str, Any]:
        """The defaults with these overrides, for `GraphMapper.to_domain` or `Node.model_validate`."""
        context = cls.configured(
            plugin_manager=plugin_manager,
            tree_parser=tree_parser,
            hash_strategy=hash_strategy,
            node_class=node_class,
            edge_class=edge_class,
        )
        context["default_merge_strategy"] = default_merge_strategy or cls.get_default_merge_strategy()
        return context | {name: context[name] or default(name) for name in ("node_class", "edge_class")}

    @classmethod
    def configured(cls, **overrides: Any) -> dict[str, Any]:
        """Like `get_context`, but with None where nothing was set, which spares importing pydantic."""
        names = ("plugin_manager", "tree_parser", "hash_strategy", "node_class", "edge_class")
        return {name: cls._get(name) if overrides.get(name) is None else overrides[name] for name in names}

    @classmethod
    def reset(cls) -> None:
        with cls._lock:
            cls._values, cls._factories = {}, {}

    @classmethod
    def set_plugin_manager(cls, pm: Any) -> None:
        cls._set("plugin_manager", pm)

    @classmethod
    def get_plugin_manager(cls) -> Any:
        return cls._get("plugin_manager")

    @classmethod
    def set_tree_parser(cls, tp: Any) -> None:
        cls._set("tree_parser", tp)

    @classmethod
    def get_tree_parser(cls) -> Any:
        return cls._get("tree_parser")

    @classmethod
    def set_default_merge_strategy(cls, strategy: str) -> None:
        MergeStrategyRegistry.require(strategy)
        cls._set("default_merge_strategy", strategy)

    @classmethod
    def get_default_merge_strategy(cls) -> str:
        return cls._get("default_merge_strategy") or "last"

    @classmethod
    def _get(cls, name: str) -> Any:
        with cls._lock:
            if cls._values.get(name) is None and (factory := cls._factories.get(name)):
                cls._values[name] = factory()
            return cls._values.get(name)

    @classmethod
    def _set(cls, name: str, value: Any) -> None:
        with cls._lock:
            cls._values[name], cls._factories[name] = value, None


def configured_dependencies() -> dict[str, Any]:
    return DependencyRegistry.configured()

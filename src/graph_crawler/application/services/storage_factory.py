from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from graph_crawler.application.services.factory_registry import FactoryRegistry, lazily
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.interfaces.storage import IStorage


class StorageRegistry(FactoryRegistry):
    kind = "storage"
    group = "graph_crawler.storages"
    built_in: ClassVar = {
        "memory": lazily("infrastructure.persistence.memory:MemoryStorage"),
        "json": lazily("infrastructure.persistence.json_storage:JSONStorage"),
        "sqlite": lazily("infrastructure.persistence.sqlite_storage:SQLiteStorage"),
        "postgresql": lazily("infrastructure.persistence.postgresql_storage:PostgreSQLStorage"),
        "mongodb": lazily("infrastructure.persistence.mongodb_storage:MongoDBStorage"),
    }


def register_storage(name: str, factory: Callable[[dict[str, Any]], IStorage]) -> None:
    """`factory` takes the `storage_config` dict."""
    StorageRegistry.register(name, factory)


def create_storage(
    storage: str | IStorage | None = None, config: Mapping[str, Any] | None = None, **kwargs: Any
) -> IStorage:
    """The storage of that name, by default "memory". An instance is returned as it is."""
    if storage is None or isinstance(storage, str):
        made: IStorage = StorageRegistry.require(storage or "memory")({**(config or {}), **kwargs})
        return made
    if config or kwargs:
        raise ConfigError("storage_config is for a storage given by name: pass the settings to your storage itself")
    return storage


def get_available_storage_types() -> list[str]:
    return StorageRegistry.get_all_names()

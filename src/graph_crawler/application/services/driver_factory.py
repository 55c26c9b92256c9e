from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from graph_crawler.application.services.factory_registry import FactoryRegistry, lazily
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.interfaces.driver import IDriver


class DriverRegistry(FactoryRegistry):
    kind = "driver"
    group = "graph_crawler.drivers"
    built_in: ClassVar = {
        "http": lazily("infrastructure.transport.http:HTTPDriver"),
        "async": lazily("infrastructure.transport.async_http:AsyncDriver"),
        "playwright": lazily("infrastructure.transport.playwright:PlaywrightDriver"),
        "stealth": lazily("infrastructure.transport.stealth_driver:StealthDriver"),
        "auto": lazily("infrastructure.transport.auto:AutoDriver"),
    }


def register_driver(name: str, factory: Callable[[dict[str, Any]], IDriver]) -> None:
    """`factory` takes the `driver_config` dict."""
    DriverRegistry.register(name, factory)


def create_driver(driver: str | IDriver | None = None, config: Mapping[str, Any] | None = None) -> IDriver:
    """The driver of that name, by default "http". An instance is returned as it is."""
    if driver is None or isinstance(driver, str):
        made: IDriver = DriverRegistry.require(driver or "http")(dict(config or {}))
        return made
    if config:
        raise ConfigError("driver_config is for a driver given by name: pass the settings to your driver itself")
    return driver


def get_available_drivers() -> list[str]:
    return DriverRegistry.get_all_names()

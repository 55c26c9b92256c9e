from collections.abc import Iterable, Mapping
from importlib import import_module
from types import FunctionType
from typing import Any, ClassVar, TypeVar

from graph_crawler.application.services.factory_registry import FactoryRegistry, lazily
from graph_crawler.domain.errors import ConfigError, GraphCrawlerError, describe
from graph_crawler.domain.interfaces.plugin import BaseNodePlugin
from graph_crawler.domain.value_objects.config import CrawlerConfig
from graph_crawler.extensions.plugins.defaults import get_default_node_plugins
from graph_crawler.extensions.plugins.references import AssetsPlugin, EscapesPlugin, FragmentsPlugin

T = TypeVar("T")


class PluginRegistry(FactoryRegistry):
    kind = "plugin"
    group = "graph_crawler.plugins"
    built_in: ClassVar = {
        "metadata": lazily("extensions.plugins.defaults:MetadataExtractorPlugin"),
        "links": lazily("extensions.plugins.defaults:LinkExtractorPlugin"),
        "text": lazily("extensions.plugins.defaults:TextExtractorPlugin"),
        "phones": lazily("extensions.plugins.phones:PhoneExtractorPlugin"),
        "emails": lazily("extensions.plugins.emails:EmailExtractorPlugin"),
        "prices": lazily("extensions.plugins.prices:PriceExtractorPlugin"),
        "structured_data": lazily("extensions.plugins.structured_data:StructuredDataPlugin"),
        "fields": lazily("extensions.plugins.fields:FieldExtractorPlugin"),
        "markdown": lazily("extensions.plugins.markdown:MarkdownPlugin"),
        "vectors": lazily("extensions.plugins.vectorizer:RealTimeVectorizerPlugin"),
    }


def create_plugin(plugin: str | Mapping[str, Any] | BaseNodePlugin) -> BaseNodePlugin:
    """From a registered name or `module:Class`, which a dict of its settings may hold as "name"."""
    if not isinstance(plugin, str | Mapping):
        return plugin
    settings = {"name": plugin} if isinstance(plugin, str) else dict(plugin)
    plugin = str(settings.pop("name"))
    try:
        factory = _find(plugin)
        made: BaseNodePlugin = factory(settings) if settings else factory() if callable(factory) else factory
    except GraphCrawlerError:
        raise
    except Exception as error:
        raise ConfigError(f"the plugin {plugin!r} cannot be loaded: {describe(error)}") from error
    if not callable(getattr(made, "execute", None)):
        raise ConfigError(f"{plugin!r} is not a plugin: it has no execute() method")
    return made


def default_plugins(config: CrawlerConfig) -> list[BaseNodePlugin]:
    plugins = get_default_node_plugins() if config.default_plugins else []
    if config.check_assets:
        plugins.append(AssetsPlugin())
    if config.check_fragments:
        plugins.append(FragmentsPlugin())
    if config.base_url and config.base_url.count("/") > len("///"):
        plugins.append(EscapesPlugin({"base_url": config.base_url}))
    return plugins


def find_code(name: str) -> Any:
    """The class or function behind a registered plugin's name or `module:Name`."""
    try:
        code = _find(name) if ":" in name else create_plugin(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ConfigError(f"{name!r} cannot be loaded: {describe(error)}") from error
    return code if isinstance(code, type | FunctionType) else type(code)


def _find(name: str) -> Any:
    module, colon, attribute = name.partition(":")
    return getattr(import_module(module), attribute) if colon else PluginRegistry.require(name)


def with_defaults(defaults: Iterable[T], own: Iterable[T]) -> list[T]:
    """The defaults, then the user's own. One of a default's class takes that default's place."""
    rest = list(own)
    chosen = []
    for standard in defaults:
        position = next((at for at, item in enumerate(rest) if isinstance(item, type(standard))), None)
        chosen.append(standard if position is None else rest.pop(position))
    return chosen + rest

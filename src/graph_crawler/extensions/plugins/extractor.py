from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from graph_crawler.domain.errors import ConfigError, unknown_name
from graph_crawler.domain.interfaces.plugin import BaseNodePlugin, NodePluginContext


class ExtractorPlugin(BaseNodePlugin):
    """Puts what `extract` finds in `user_data`, under the plugin's name.

    Its only state is `config`, which is plain data, so it can be sent to workers and compared between crawls.
    """

    settings: ClassVar[tuple[str, ...]] = ()

    def __init__(self, config: Mapping[str, Any] | None = None, **more: Any) -> None:
        if not isinstance(config, Mapping | None):
            raise ConfigError(f"the {self.name} plugin takes its settings as a dict or as keywords, not {config!r}")
        super().__init__({**(config or {}), **more})
        for setting in self.config:
            if not self.settings:
                raise ConfigError(f"the {self.name} plugin has no settings, but was given {setting!r}")
            if setting not in self.settings:
                raise unknown_name(f"{self.name} setting", setting, self.settings)

    def execute(self, context: NodePluginContext) -> NodePluginContext:
        context.user_data[self.name] = self.extract(context)
        return context

    @abstractmethod
    def extract(self, context: NodePluginContext) -> Any: ...

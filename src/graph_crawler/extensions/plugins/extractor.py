from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from graph_crawler.domain.interfaces.plugin import BaseNodePlugin, NodePluginContext
from graph_crawler.domain.value_objects.settings import plugin_settings


class ExtractorPlugin(BaseNodePlugin):
    """Puts what `extract` finds in `user_data`, under the plugin's name.

    Its only state is `config`, which is plain data, so it can be sent to workers and compared between crawls.
    """

    settings: ClassVar[tuple[str, ...]] = ()

    def __init__(self, config: Mapping[str, Any] | None = None, **more: Any) -> None:
        super().__init__(plugin_settings(self.name, self.settings, config, more))

    def execute(self, context: NodePluginContext) -> NodePluginContext:
        context.user_data[self.name] = self.extract(context)
        return context

    @abstractmethod
    def extract(self, context: NodePluginContext) -> Any: ...

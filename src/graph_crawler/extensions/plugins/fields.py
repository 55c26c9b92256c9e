from collections.abc import Mapping
from typing import Any

from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.interfaces.plugin import NodePluginContext
from graph_crawler.extensions.plugins.extractor import ExtractorPlugin
from graph_crawler.extensions.plugins.field_selector import field_selector


class FieldExtractorPlugin(ExtractorPlugin):
    """`user_data["fields"]`: a value for each name in the setting `fields`, which maps it to CSS or XPath."""

    name = "fields"
    settings = ("fields",)

    def __init__(self, config: Mapping[str, Any] | None = None, **more: Any) -> None:
        super().__init__(config, **more)
        fields = self.config.get("fields")
        if not fields or not isinstance(fields, Mapping):
            raise ConfigError('the fields plugin needs names and selectors, as in fields={"price": ".product .price"}')
        for name, selector in fields.items():
            if not (isinstance(name, str) and name and isinstance(selector, str)):
                raise ConfigError(f"a field's name and selector are both text, not {name!r} and {selector!r}")
            try:
                field_selector(selector)
            except ValueError as error:
                raise ConfigError(f"the field {name!r} cannot use {selector!r}: {error}") from None
        self.config = {"fields": dict(fields)}

    def extract(self, context: NodePluginContext) -> dict[str, Any]:
        return {name: field_selector(text).read(context.document) for name, text in self.config["fields"].items()}

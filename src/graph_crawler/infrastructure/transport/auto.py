from graph_crawler.domain.errors import PageRejected
from graph_crawler.domain.value_objects.response import FetchResponse
from graph_crawler.infrastructure.adapters.html_parsing import parse
from graph_crawler.infrastructure.adapters.script_signs import may_need_scripts
from graph_crawler.infrastructure.transport.playwright import PlaywrightDriver


class AutoDriver(PlaywrightDriver):
    """HTTP for every page, and the browser only for those whose markup shows that they need it."""

    def _needs_browser(self, response: FetchResponse) -> bool:
        try:
            return "#" in response.url or may_need_scripts(parse(response)[0])
        except PageRejected:  # the scan will say why
            return False

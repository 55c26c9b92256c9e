from graph_crawler.application.use_cases.crawling.spider import GraphSpider
from graph_crawler.domain.errors import StartFailed


class SitemapSpider(GraphSpider):
    """Reads sitemaps, and leaves the pages that they list pending."""

    async def _work(self) -> None:
        parts = self._parts
        for url in parts.graph.info.start_urls or parts.sites():
            try:
                await parts.sitemaps().read_site(url, may_be_one=True)
            finally:
                self._tally.has_a_page = parts.sitemaps().found > 0

    def _has_work_left(self) -> bool:
        return False

    def _start_failure(self) -> StartFailed:
        parts = self._parts
        cause = parts.sitemaps().last_failure or "none is named in robots.txt, or stands in a usual place"
        return StartFailed(f"found no sitemap for {parts.graph.info.targets[0]} ({cause}): give its URL", parts.graph)

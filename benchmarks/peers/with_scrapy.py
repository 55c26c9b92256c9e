"""URL [one]"""

import sys

from page_facts import Collector
from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess

collector = Collector(sys.argv[1])


class Peer(Spider):
    name, start_urls = "peer", sys.argv[1:2]

    def parse(self, response):
        is_page = b"html" in response.headers.get("Content-Type", b"")
        fresh = collector.collect(response.url, response.selector.root) if is_page else []
        return [] if sys.argv[2:] else [Request(url, dont_filter=True) for url in fresh]


at_once = dict.fromkeys(("CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN"), 32)
off = dict.fromkeys(("LOG_ENABLED", "TELNETCONSOLE_ENABLED", "COOKIES_ENABLED", "DOWNLOAD_DELAY"), 0)
runner = CrawlerProcess(at_once | off)
runner.crawl(Peer)
runner.start()
print(len(collector.pages), "pages")

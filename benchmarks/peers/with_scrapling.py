"""URL [one]"""

import logging
import sys

from page_facts import Collector
from scrapling import spiders

collector = Collector(sys.argv[1])


class Peer(spiders.Spider):
    name, start_urls, concurrent_requests = "peer", sys.argv[1:2], 32

    async def parse(self, response):
        fresh = collector.collect(response.url, response._root)
        for url in [] if sys.argv[2:] else fresh:
            yield spiders.Request(url)


logging.disable()
Peer().start()
print(len(collector.pages), "answers")

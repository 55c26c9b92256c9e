"""URL: Crawlee's PlaywrightCrawler on the system's Chromium, six pages at a time."""

import asyncio
import logging
import shutil
import sys

from crawlee import ConcurrencySettings
from crawlee.crawlers import PlaywrightCrawler
from crawlee.storage_clients import MemoryStorageClient

links = {}


async def collect(context):
    found = await context.page.eval_on_selector_all("a[href]", "anchors => anchors.map(anchor => anchor.href)")
    links[context.request.url] = set(found) - {context.request.url}
    await context.add_requests(found)


async def main():
    await PlaywrightCrawler(
        request_handler=collect,
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(min_concurrency=6, desired_concurrency=6, max_concurrency=6),
        browser_launch_options={"executable_path": shutil.which("chromium"), "chromium_sandbox": False},
        fingerprint_generator=None,
    ).run(sys.argv[1:])


logging.disable()
asyncio.run(main())
print(len(links), "pages,", sum(map(len, links.values())), "links")

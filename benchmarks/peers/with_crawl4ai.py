"""URL [MAX_PAGES]: Crawl4AI's breadth-first crawl with no browser and no pauses. It makes Markdown of every page."""

import asyncio
import os
import sys
from math import inf

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or importing it downloads a price list
os.environ["CRAWL4_AI_BASE_DIRECTORY"] = "."  # for its database, which would go in the home folder
os.environ["CRAWL4AI_NO_CLOUD_NOTICE"] = "1"

import crawl4ai
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy


async def main(url, max_pages=None):
    whole_site = crawl4ai.BFSDeepCrawlStrategy(max_depth=1000, max_pages=int(max_pages) if max_pages else inf)
    no_pauses = {"mean_delay": 0, "max_range": 0, "semaphore_count": 32}
    run = crawl4ai.CrawlerRunConfig(deep_crawl_strategy=whole_site, verbose=False, **no_pauses)
    async with crawl4ai.AsyncWebCrawler(crawler_strategy=AsyncHTTPCrawlerStrategy()) as crawler:
        pages = [page.markdown for page in await crawler.arun(url, config=run) if page.success]
    print(len(pages), "pages,", sum(map(len, pages)), "characters")


asyncio.run(main(*sys.argv[1:]))

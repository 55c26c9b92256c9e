from graph_crawler.api.async_crawler import AsyncCrawler as AsyncCrawler
from graph_crawler.api.async_crawler import async_crawl as async_crawl
from graph_crawler.api.sync_crawler import Crawler as Crawler
from graph_crawler.api.sync_crawler import crawl as crawl
from graph_crawler.api.sync_crawler import crawl_sitemap as crawl_sitemap

from graph_crawler.application.use_cases.crawling.spider import GraphSpider


class MultiprocessingSpider(GraphSpider):
    """Fetches in this process, and scans in one process for each core."""

    mode = "multiprocessing"

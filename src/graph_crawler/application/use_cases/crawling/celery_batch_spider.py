from graph_crawler.application.use_cases.crawling.spider import GraphSpider


class CeleryBatchSpider(GraphSpider):
    """Fetches and scans on Celery workers, a batch at a time."""

    mode = "celery"

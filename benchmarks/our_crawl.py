"""URLS OPTIONS_AS_JSON"""

import json
import sys

import graph_crawler

if __name__ == "__main__":
    options = json.loads(sys.argv[2])
    if options.pop("subscriber", False):
        options["event_bus"] = graph_crawler.EventBus()
        options["event_bus"].subscribe(graph_crawler.EventType.NODE_SCANNED, lambda event: None)
    graph = graph_crawler.crawl(sys.argv[1].split(), **options)
    print(sum(node.content_hash is not None for node in graph), "pages")

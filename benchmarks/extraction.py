from benchmarks.real_sites import served
from benchmarks.timing import compare, ours

PLUGINS = {
    "phones": "phones",
    "emails": "emails",
    "prices": "prices",
    "structured data": "structured_data",
    "fields": {"name": "fields", "fields": {"heading": "h1", "sections": "//h2::all"}},
}


def extraction(rounds, site="python"):
    """[SITE]: what each extractor adds to a crawl, and all five together."""
    with served(site) as url:
        each = {name: ours(url, plugins=[plugin]) for name, plugin in PLUGINS.items()}
        compare({"default": ours(url), **each, "all five": ours(url, plugins=list(PLUGINS.values()))}, rounds)

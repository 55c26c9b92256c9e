"""Runs an extractor on one page, and scores the extractors on labelled cases: `python -m tests.support.extraction`."""

from collections import Counter
from itertools import chain
from pathlib import Path

from graph_crawler import NodePluginContext
from graph_crawler.extensions.plugins.emails import EmailExtractorPlugin
from graph_crawler.extensions.plugins.phones import PhoneExtractorPlugin
from graph_crawler.extensions.plugins.prices import PriceExtractorPlugin

BATCHES = sorted((Path(__file__).parent.parent / "data").glob("extraction_*.txt"))
EXTRACTORS = [PhoneExtractorPlugin(), EmailExtractorPlugin(), PriceExtractorPlugin()]


def extract(plugin, markup, lang=None, host="shop.test"):
    markup = f'<html lang="{lang}">{markup}' if lang else markup
    return plugin.execute(NodePluginContext(url=f"https://{host}/a/page", html=markup)).user_data[plugin.name]


def label(find):
    """A find as the cases write it."""
    if isinstance(find, str):
        return find
    top, period = find["max_amount"], find["period"]
    return f"{find['currency']} {find['amount']}{f'-{top}' if top else ''}{f'/{period}' if period else ''}"


def cases(batch):
    for line in batch.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lang, host = line.strip("[]").split()
        elif line and not line.startswith("#"):
            markup, _, finds = line.rpartition(" =>")
            expected = {"phones": set(), "emails": set(), "prices": set()}
            for find in filter(None, map(str.strip, finds.split(";"))):
                expected["emails" if "@" in find else "phones" if find[0] == "+" else "prices"].add(find)
            yield markup, lang.strip("-"), host, expected


def score(plugin, *batches):
    """Precision, recall, the number of labels, and the mistakes. A find is right only if all of it is."""
    counts, mistakes = Counter(), []
    for markup, lang, host, expected in chain(*map(cases, batches)):
        found, wanted = set(map(label, extract(plugin, markup, lang, host))), expected[plugin.name]
        counts.update(right=len(found & wanted), found=len(found), wanted=len(wanted))
        if found != wanted:
            mistakes.append(f"{markup}: false {sorted(found - wanted)}, missed {sorted(wanted - found)}")
    return counts["right"] / counts["found"], counts["right"] / counts["wanted"], counts["wanted"], mistakes


if __name__ == "__main__":
    for batch in BATCHES:
        print(f"{batch.name}: {len(list(cases(batch)))} cases")
        for plugin in EXTRACTORS:
            precision, recall, labels, mistakes = score(plugin, batch)
            print(
                f"  {plugin.name}: precision {precision:.3f}, recall {recall:.3f} of {labels}", *mistakes, sep="\n    "
            )

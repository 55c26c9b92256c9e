"""`search`: reads the pages, finds the model that made their vectors, and ranks them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from graph_crawler.application.use_cases.analysis.site import Site
from graph_crawler.application.use_cases.search.by_meaning import Nearness, blend
from graph_crawler.application.use_cases.search.by_words import Scores, score_words
from graph_crawler.application.use_cases.search.results import SearchResult, SearchResults
from graph_crawler.application.use_cases.search.snippets import snippet
from graph_crawler.application.use_cases.search.terms import Query
from graph_crawler.domain.dto.page_vectors import Matrix, PageVectors, Span, unpack
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.entities.node_table import NodeTable
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.value_objects.page import decode_text
from graph_crawler.domain.value_objects.settings import LIMIT, checked
from graph_crawler.extensions.embedding.embedder import Embedder, EmbeddingFunction, Model, check_model

MAX_QUERY_CHARACTERS = 1000
_SAMPLE_PAGES = 1000  # enough to tell what the pages share


class _Maker(NamedTuple):
    """What a page says of the model that made its vectors."""

    name: str | None
    signature: str
    dimensions: int


def search(
    graph: Graph, query: str, *, limit: int | None = 10, within: str | None = None, model: Model | None = None
) -> SearchResults:
    """The pages that best answer `query`: by meaning where they have vectors, and by full text otherwise.

    `model` is needed only if the crawl's own cannot be found: a function, or a folder that has moved.
    """
    _check(query, limit)
    site = Site.of(graph)
    table, pages = site.table, site.shown()
    is_shown = np.isin(pages, site.shown(within))
    titles, makers = _titles_and_makers(table, pages)
    embedder, usable, note = _choose_model(graph, Counter(filter(None, makers)), model)

    terms = Query(query)
    scores, weights = score_words(terms, zip(titles, (decode_text(table.text(at) or b"") for at in pages), strict=True))
    meaning, passages = np.full(len(pages), np.nan), dict[int, Span]()
    if embedder:
        embedded = {row: pages[row] for row, maker in enumerate(makers) if maker in usable}
        passages = _score_meaning(table, embedded, embedder, query, meaning)
        scores = blend(meaning, scores) if passages else scores

    def result(row: int) -> SearchResult:
        text = table.text(pages[row]) or b""
        start, end = passages.get(row, (0, len(text)))
        rest, passage = (part.decode(errors="replace") for part in (text[start:], text[start:end]))
        score = round(float(scores[row]), 4)
        return SearchResult(table.urls[pages[row]], titles[row], score, snippet(rest, len(passage), terms, weights))

    # Ties go by URL, since the order of the table differs from crawl to crawl.
    found = np.flatnonzero(is_shown & (scores > 0)).tolist()
    best = sorted(found, key=lambda row: (-scores[row], table.urls[pages[row]]))[:limit]
    return SearchResults(map(result, best), int(is_shown.sum()), int(is_shown[list(passages)].sum()), note)


def _check(query: object, limit: object) -> None:
    if not isinstance(query, str) or not query.strip():
        raise ConfigError(f"the query must be some text, not {query!r}")
    if len(query) > MAX_QUERY_CHARACTERS:
        raise ConfigError(f"the query is longer than the limit of {MAX_QUERY_CHARACTERS:,} characters")
    checked({"limit": limit}, LIMIT)


def _titles_and_makers(table: NodeTable, pages: list[int]) -> tuple[list[str], list[_Maker | None]]:
    titles, makers = [], []
    for page in map(table.page, pages):
        titles.append(str(page.metadata.get("title") or page.metadata.get("h1") or ""))
        vectors = PageVectors.read(page.user_data)
        makers.append(_Maker(vectors.model, vectors.signature, vectors.dimensions) if vectors else None)
    return titles, makers


def _choose_model(
    graph: Graph, makers: Counter[_Maker], model: Model | None
) -> tuple[Embedder | None, set[_Maker], str | None]:
    """One model, the makers that are that model, and why any others are left out."""
    name = next((maker.name for maker, _ in makers.most_common() if maker.name), None)
    if model is not None:
        if not makers:
            raise ConfigError("this crawl has no vectors for a model to search: crawl it with --vectors")
        embedder = Embedder(check_model(model))
    elif not makers:
        return None, set(), None
    elif not (own := _own_function(graph) or name):
        return None, set(), "the vectors were made by a function: give it to search() as model="
    else:
        try:
            embedder = Embedder(own, is_trusted=False)
        except ConfigError as error:
            return None, set(), str(error)
    usable = {maker for maker in makers if embedder.made(maker.signature, maker.dimensions)}
    if model is not None and not usable:
        raise ConfigError(f"the vectors were not made by this model, but by {name or 'another function'}")
    if left_out := sum(pages for maker, pages in makers.items() if maker not in usable):
        whose = "1 page's" if left_out == 1 else f"{left_out:,} pages'"
        note = f"{whose} vectors are from another model than {embedder.name or 'this function'} as it is now"
        return embedder, usable, note
    return embedder, usable, None


def _own_function(graph: Graph) -> EmbeddingFunction | None:
    """The function with which this very process crawled the graph."""
    plugins = getattr(graph.dependencies.get("plugin_manager"), "plugins", ())
    models = (getattr(plugin, "model", None) for plugin in plugins if getattr(plugin, "name", None) == "vectors")
    return next(filter(callable, models), None)


def _score_meaning(
    table: NodeTable, pages: dict[int, int], embedder: Embedder, query: str, meaning: Scores
) -> dict[int, Span]:
    """Fills these rows of `meaning`, and returns each one's nearest passage. One page is in memory at a time."""
    by_url = sorted(pages.items(), key=lambda page: table.urls[page[1]])
    sample = _vectors(table, by_url[:: len(by_url) // _SAMPLE_PAGES + 1])
    nearness, passages = Nearness(embedder.query(query), (vectors for _, vectors, _ in sample)), {}
    for row, vectors, spans in _vectors(table, pages.items()):
        meaning[row], nearest = nearness.of_page(vectors)
        passages[row] = spans[nearest]
    return passages


def _vectors(table: NodeTable, pages: Iterable[tuple[int, int]]) -> Iterator[tuple[int, Matrix, list[Span]]]:
    for row, index in pages:
        if found := PageVectors.read(table.page(index).user_data):
            with suppress(ValueError):  # damaged vectors are as good as none
                yield row, unpack(found.int8, found.dimensions), found.spans

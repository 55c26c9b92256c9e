"""Ranking by full text and by meaning, and the command."""

import json
import random

import pytest

from graph_crawler import ConfigError, Graph, crawl
from graph_crawler.application.services.search import search
from graph_crawler.application.use_cases.search.folding import words_of
from graph_crawler.application.use_cases.search.snippets import SNIPPET_CHARACTERS
from graph_crawler.application.use_cases.search.terms import Query
from graph_crawler.extensions.plugins.vectorizer import RealTimeVectorizerPlugin as Vectorizer
from tests.support.embedding import by_topic, by_topic_reversed
from tests.support.site import html, links, redirect


@pytest.fixture
def crawled(tmp_path_factory):
    def make(pages, model=None):
        folder = tmp_path_factory.mktemp("site")
        for name, markup in ({"index": "start"} | pages).items():
            (folder / f"{name}.html").write_text(f"<meta charset=utf-8>{markup}", encoding="utf-8")
        return crawl(folder, plugins=[Vectorizer(model=model)] if model else [])

    return make


def names(results):
    return [result.url.removeprefix("http://localhost/").removesuffix(".html") for result in results]


@pytest.mark.parametrize(
    ("query", "wanted", "other"),
    [
        ("STRASSE", "Die Straße ist lang", "Die Gasse ist lang"),
        ("cafe", "Un café, merci", "Un thé, merci"),
        ("café", "Un cafe\u0301 noir", "Un thé noir"),
        ("lodz", "Miasto Łódź", "Miasto Kraków"),
        ("ціна", "Наші ЦІНИ нижчі", "Наші послуги кращі"),
        ("зелений чай", "Пачка зеленого чаю", "Пачка чорної кави"),
        ("п'ять", "Лише пʼять днів", "Лише шість днів"),
        ("οδός", "Η ΟΔΟΣ μας", "Η πόλη μας"),
        ("绿茶", "我喜欢喝绿茶和咖啡", "茶是绿色的"),
        ("茶", "我喜欢喝绿茶", "我喜欢喝咖啡"),
        ("python", "使用Python编写", "使用Java编写"),
        ("データベース", "このデータベースは速い", "このページは速い"),
        ("서울", "서울에서 만나요", "부산에서 만나요"),
        ("ชาเขียว", "ฉันชอบดื่มชาเขียวมาก", "ฉันชอบดื่มกาแฟ"),
        ("كتاب", "هذا كِتَاب جديد", "هذا قلم جديد"),
        ("किताब", "यह किताब नई है", "यह कलम नई है"),
        ("file", "The ﬁles are here", "The profile is here"),
        ("hyphenation", "Soft hy\xadphen\xadation", "Soft cushions"),
        ("java", "The Java™ platform", "The Scala platform"),
        ("cat", "One cat here", "To concatenate a category"),
        ("404", "Error 404 again", "Error 4040 again"),
        (":=", "Write x := 1", "Write x = 1"),
        (".*", "The pattern .* matches", "Any other text"),
    ],
)
def test_words_are_found_in_any_language(crawled, query, wanted, other):
    found = search(crawled({"wanted": wanted, "other": other}), query)
    assert names(found) == ["wanted"] and (found[0].snippet, found.method) == (wanted, "text")


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("oolong", "<title>Oolong</title>A tea. Oolong", "<title>Teas</title>A tea. Oolong"),
        ("oolong", "Oolong tea", "Oolong tea " + "and much else " * 50),
        ("green tea", "We sell green tea here", "We sell tea green here"),
        ("green oolong", "green oolong x x x x", "green green green green green green"),
        ("testing", "testing a b", "tested a b"),
        ("what is C++?", "Learn C++ today", "Learn C today"),
        ("__init__", "Call __init__ first", "Call init first"),
    ],
)
def test_the_better_match_comes_first(crawled, query, better, worse):
    assert names(search(crawled({"a": worse, "b": better}), query)) == ["b", "a"]


def test_typed_text_is_never_syntax(crawled):
    graph, chance = crawled({"a": "tea AND (milk) NOT sugar*"}, by_topic), random.Random(0)
    pieces = [*"\"'()[]{}*+?\\^$|%_-:;. \n\0\ud800\u0301İß茶🍵", "AND", "NOT", "NEAR", "tea"]
    for _ in range(200):
        query = "".join(chance.choices(pieces, k=chance.randint(1, 8)))
        if query.strip():
            assert all(0 < result.score <= 1 for result in search(graph, query))
    assert names(search(graph, "NOT tea")) == ["a"]


def test_folding_any_character_twice_changes_no_word():
    text = "".join(map(chr, random.Random(0).sample(range(0x20000), 4000)))
    assert words_of(" ".join(words_of(text))) == words_of(text)


def test_counting_many_texts_at_once_agrees_with_counting_words():
    chance = random.Random(0)
    vocabulary = ["ab", "a", "abc", "Ab,", "ß", "ss", "\1", "\0", "", "чай"]
    texts = [" ".join(chance.choices(vocabulary, k=chance.randrange(12))) for _ in range(300)]
    for word in "ab", "ss", "a":
        assert Query(word).count_in(texts)[:, 0].tolist() == [words_of(text).count(word) for text in texts]


def test_the_snippet_is_the_sentence_and_not_the_menu(crawled):
    filler = "<p>Nothing to see in this paragraph, which goes on for a while." * 400
    page = f"<ul><li>Oolong<li>Black</ul>{filler}<p>Hello. Oolong is a partly oxidised tea from Fujian.{filler}"
    (result,) = search(crawled({"a": page}), "oolong")
    assert result.snippet.startswith("Oolong is a partly") and len(result.snippet) <= SNIPPET_CHARACTERS + 1


def test_the_snippet_holds_a_match_far_into_one_line(crawled):
    chance = random.Random(1)
    pages = {str(number): "word " * chance.randrange(3000) + "oolong " + "word " * 99 for number in range(20)}
    assert ["oolong" in result.snippet for result in search(crawled(pages), "oolong", limit=20)] == [True] * 20


def test_aliases_are_one_result_and_error_pages_none(serve):
    page = html("<title>Tea</title>tea")
    routes = {"/": links("/d/", "/d/index.html", "/old", "/gone"), "/d/": page, "/d/index.html": page}
    site = serve(routes | {"/old": redirect("/d/"), "/gone": html("no tea", status=404)})
    assert [result.title for result in search(crawl(site.url), "tea")] == ["Tea"]


def test_within_and_limit_narrow_what_is_shown(crawled):
    graph = crawled({"a1": "tea 1", "a2": "tea 2", "b1": "tea 3"})
    everything, narrowed = search(graph, "tea"), search(graph, "tea", within="/b1")
    assert names(everything) == ["a1", "a2", "b1"] and search(graph, "tea", limit=2) == everything[:2]
    assert narrowed == everything[2:] and narrowed.pages == 1


def test_an_empty_graph_and_an_edited_node(crawled):
    assert search(Graph(), "tea") == []
    graph = crawled({"a": "coffee"})
    graph["http://localhost/a.html"].text = "tea"
    assert names(search(graph, "tea")) == ["a"]


@pytest.mark.parametrize(
    "wrong", [{"query": " "}, {"query": None}, {"query": "a" * 1001}, {"limit": 0}, {"limit": "3"}, {"model": by_topic}]
)
def test_wrong_arguments(crawled, wrong):
    with pytest.raises(ConfigError):
        search(crawled({}), **{"query": "tea"} | wrong)


def test_meaning_finds_a_passage_that_shares_no_word(crawled):
    long = "<p>A car is parked outside of it." * 200 + "<p>We brew tea." * 100
    found = search(crawled({"long": long, "cars": "engine"}, by_topic), "drink")
    assert (names(found), found.method) == (["long"], "meaning") and found[0].snippet.count("We brew tea.") > 5


def test_what_every_page_shares_does_not_decide(crawled):
    pages = {str(number): f"tea tea tea tea car {number}" for number in range(40)}
    graph = crawled(pages | {"plain": "tea", "cats": "tea tea tea tea car car kitten kitten"}, by_topic)
    assert names(search(graph, "drink brew drink brew drink pet pet"))[0] == "cats"


def test_words_settle_what_meaning_cannot(crawled):
    assert names(search(crawled({"a": "tea T-100", "b": "tea T-200"}, by_topic), "drink T-200")) == ["b", "a"]


def test_pages_without_vectors_are_found_by_their_words(crawled):
    graph = crawled({"a": "tea", "b": "car"}, by_topic) | crawled({"c": "drink water", "d": "nothing"})
    found = search(graph, "drink", model=by_topic)
    assert (sorted(names(found)), found.method, found.by_meaning, found.note) == (["a", "c"], "mixed", 2, None)


def test_models_are_never_mixed(crawled):
    graph = crawled({"a": "tea"}, by_topic) | crawled({"b": "fox"}, by_topic_reversed)  # the two have one vector
    found = search(graph, "drink", model=by_topic)
    assert names(found) == ["a"] and found.note.startswith("2 pages' vectors are from another model")


@pytest.mark.parametrize(
    "change", [{"int8": "!" * 8}, {"int8": ""}, {"dimensions": 0}, {"signature": "?"}, {"spans": "x"}, {"model": 1}]
)
def test_damaged_vectors_are_as_good_as_none(crawled, change):
    graph = crawled({"a": "tea", "b": "car"}, by_topic)
    graph["http://localhost/a.html"].user_data["vectors"] |= change
    found = search(graph, "tea")
    assert (names(found), found.method) == (["a"], "mixed")


def test_a_saved_file_cannot_name_code(crawled, cli, tmp_path):
    (tmp_path / "planted.py").write_text("open('ran', 'w')\ndef embed(texts): return [[1]]")
    graph = crawled({"a": "tea"}, by_topic)
    for node in graph:
        if "vectors" in node.user_data:
            node.user_data["vectors"]["model"] = "planted:embed"
    graph.save(tmp_path / "site.json")
    done = cli("search", "site.json", "tea")
    assert "by full text" in done.out and "cannot be loaded" in done.err and not (tmp_path / "ran").exists()


def test_the_command(crawled, cli, tmp_path):
    crawled({"a": "<title>Tea \x1b[31m</title>Green tea\x07.", "b": "Black tea."}).save(tmp_path / "site.db")
    shown = cli("search", "site.db", "green", "tea", "--limit", 1)
    assert (shown.returncode, shown.err) == (0, "") and "\x1b" not in shown.out and "\x07" not in shown.out
    assert "by full text" in shown.out and "/a.html" in shown.out and "/b.html" not in shown.out
    answer = json.loads(cli("search", "site.db", "tea", "--json", "--within", "/b").out)
    assert answer["method"] == "text" and [each["snippet"] for each in answer["results"]] == ["Black tea."]
    assert "Nothing matches" in cli("search", "site.db", "coffee").out
    wrong = cli("search", "site.db", "")
    assert (wrong.returncode, wrong.err.count("\n")) == (2, 1)


def test_crawling_with_a_model_and_searching_needs_no_flag(cli, tmp_path):
    (tmp_path / "site").mkdir()
    for name, text in {"index": "Steep green tea in hot water.", "car": "Change the engine oil."}.items():
        (tmp_path / "site" / f"{name}.html").write_text(text)
    assert cli("crawl", "site", "--model", "Xenova/all-MiniLM-L6-v2", "-o", "site.db").returncode == 0
    answer = json.loads(cli("search", "site.db", "automobile maintenance", "--json").out)
    assert (answer["method"], answer["results"][0]["url"]) == ("meaning", "http://localhost/car.html")


@pytest.mark.parametrize(
    ("text", "query"), [("a cat", "cats"), ("two boxes", "box"), ("one box", "boxes"), ("the logs", "log")]
)
def test_a_short_word_finds_its_other_number(serve, text, query):
    assert len(search(crawl(serve({"/": html(text)}).url), query)) == 1

"""The plugin that embeds pages, with functions and with real models."""

import asyncio
import json
import os
import random
import shutil
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from graph_crawler import ConfigError, EventType, Node, NodePluginManager, async_crawl, crawl, load
from graph_crawler.application.services.search import search
from graph_crawler.domain.dto.page_vectors import PageVectors, pack, unit, unpack
from graph_crawler.extensions.embedding import passages
from graph_crawler.extensions.embedding.embedder import DEFAULT_MODEL, Embedder
from graph_crawler.extensions.embedding.model_files import find_weights
from graph_crawler.extensions.plugins.vectorizer import RealTimeVectorizerPlugin as Vectorizer
from tests.support import servers
from tests.support.embedding import by_topic, by_topic_reversed, by_topic_slowly
from tests.support.graphs import shape
from tests.support.site import html, links

SMALL, SMALL_ONNX = "sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"
ROUTES = {
    "/": html("<title>Start</title>" + "".join(f'<a href="/{to}">more</a>' for to in ("tea", "car", "cat", "gone"))),
    "/tea": html("<title>Leaves</title><p>Steep green tea for two minutes in hot water."),
    "/car": html("<title>Garage</title><p>Change the engine oil and rotate the tyres every year."),
    "/cat": html(
        "<title>Home</title>" + "<p>Opening hours and holidays. " * 60 + "<p>A kitten sleeps most of the day."
    ),
}


@pytest.fixture
def site(serve):
    return serve(ROUTES)


@pytest.fixture(scope="module")
def model_folder():
    return find_weights(SMALL, is_trusted=True)[0]


def vectors(node):
    return PageVectors.read(node.user_data)


@pytest.mark.parametrize("seed", range(30))
def test_passages_cover_the_text_and_split_no_character(seed):
    chance = random.Random(seed)
    pieces = chance.sample(["word", " ", "\n", "\n\n", ". ", "чай", "茶", "。", "🍵", "x" * 700, " " * 1500], 3)
    text = "".join(chance.choices(pieces, k=chance.randrange(1500)))[:20_000]
    cut = [text.encode()[start:end] for start, end in passages.split(text.encode())]
    assert all(piece.strip() and len(piece) <= passages.PASSAGE_BYTES for piece in cut)
    assert "".join("".join(piece.decode() for piece in cut).split()) == "".join(text.split())


def test_a_very_long_page_is_sampled_from_start_to_end():
    text = b"word " * 100_000
    spans = passages.split(text, 20)
    assert len(set(spans)) == 20 and spans[0][0] == 0 and spans[-1][0] > 0.9 * len(text)


def test_a_number_takes_one_byte_and_the_direction_is_kept():
    rows = np.random.default_rng(0).normal(size=(50, 384)).astype(np.float32) * 1000
    assert len(pack(rows)) == 50 * 512 and (unpack(pack(rows), 384) * unit(rows)).sum(axis=1).min() > 0.9999


def test_each_passage_gets_a_vector_in_plain_json(site):
    graph = crawl(site.url, plugins=[Vectorizer(model=by_topic)])
    node = graph[site / "/cat"]
    found = vectors(node)
    assert json.loads(json.dumps(node.user_data)) == node.user_data and found.model is None
    assert unpack(found.int8, 4)[:, 2].tolist() == pytest.approx([0, 0.707], abs=0.01)
    assert node.text.encode()[slice(*found.spans[-1])].endswith(b"most of the day.")
    assert vectors(graph[site / "/gone"]) is None


def test_pages_share_batches_and_the_loop_stays_free(serve):
    site = serve({"/": links(*(f"/{number}" for number in range(40))), "*": html("tea")})
    calls = []

    async def main():
        loop = asyncio.get_running_loop()

        def model(texts):
            asyncio.run_coroutine_threadsafe(asyncio.sleep(0.05), loop).result(10)  # a blocked loop would never answer
            calls.append(len(texts))
            return by_topic(texts)

        return await async_crawl(site.url, plugins=[Vectorizer(model=model, batch_size=8)])

    assert all(map(vectors, asyncio.run(main()))) and max(calls) == 8 and sum(calls) == 1 + 41


def test_a_text_that_the_model_refuses_fails_only_its_own_page(serve):
    def picky(texts):
        time.sleep(0.02)
        if "poison" in texts:
            raise RuntimeError("no")
        return by_topic(texts)

    site = serve({"/": links(*(f"/{number}" for number in range(20))), "/7": html("poison"), "*": html("tea")})
    graph = crawl(site.url, plugins=[Vectorizer(model=picky)])
    assert [node.url for node in graph if not vectors(node)] == [site / "/7"]
    assert "RuntimeError: no" in graph[site / "/7"].plugin_errors["vectors"]


def test_no_thread_outlives_the_crawl(site):
    crawl(site.url, plugins=[Vectorizer(model=by_topic, threads=3)])
    for thread in threading.enumerate():
        if thread.name.startswith("graph-crawler-embedding"):
            thread.join(5)
            assert not thread.is_alive()


def test_a_lone_node_and_an_empty_page():
    node = Node(url="https://s.test/", plugin_manager=NodePluginManager([Vectorizer(model=by_topic)]))
    for markup, spans in ("<p>tea", [[0, 3]]), ("", None):
        asyncio.run(node.process_html(markup))
        assert node.user_data.get("vectors", {}).get("spans") == spans and not node.plugin_errors


async def waits(texts):
    return by_topic(texts)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"modle": "x"}, "unknown vectors setting 'modle'"),
        ({"model": 3}, "a hub name, a folder, or a function"),
        ({"model": " "}, "a hub name, a folder, or a function"),
        ({"model": waits}, "not an async one"),
        ({"model": "./no/such/folder"}, "is not a folder"),
        ({"model": "not a name"}, "cannot be loaded"),
        ({"model": Path(__file__).parent}, "needs a tokenizer.json"),
        ({"model": lambda texts: 1 / 0}, "ZeroDivisionError"),
        ({"model": lambda texts: [1.0, 2.0]}, "a vector for each text"),
        ({"model": lambda texts: [[]]}, "a vector for each text"),
        ({"model": lambda texts: [[float("nan")]]}, "NaN"),
        ({"max_passages": 0}, "max_passages must be a whole number"),
    ],
)
def test_a_mistake_is_one_line_before_any_request(site, settings, message):
    with pytest.raises(ConfigError, match=message) as raised:
        crawl(site.url, plugins=[{"name": "vectors", **settings}])
    assert "\n" not in str(raised.value) and not site.log


def test_a_missing_model_costs_no_saved_crawl(site, tmp_path):
    stored = {"storage": "sqlite", "storage_config": {"path": tmp_path / "site.db"}}
    before = crawl(site.url, **stored)
    with pytest.raises(ConfigError):
        crawl(site.url, plugins=[Vectorizer(model=tmp_path / "none")], overwrite=True, **stored)
    assert shape(load(tmp_path / "site.db")) == shape(before)


@pytest.mark.parametrize("model", [by_topic, SMALL])
def test_every_mode_gives_the_same_vectors(site, model):
    plugins = [Vectorizer(model=model, threads=1)]
    alone = crawl(site.url, plugins=plugins)
    assert vectors(alone[site / "/cat"])
    assert shape(crawl(site.url, plugins=plugins, mode="multiprocessing")) == shape(alone)
    with servers.Redis() as redis, servers.workers(redis, 1, "--allow=tests.support.embedding:by_topic"):
        remote = {"mode": "celery", "mode_config": {"broker": redis.url}}
        assert shape(crawl(site.url, plugins=plugins, **remote)) == shape(alone)
        if model is by_topic:
            with pytest.raises(Exception, match=r"--allow tests\.support\.embedding:by_topic_reversed"):
                crawl(site.url, plugins=[Vectorizer(model=by_topic_reversed)], **remote)


def test_a_batch_of_heavy_pages_is_not_taken_for_a_hung_process(tmp_path, bus):
    for number in range(40):
        (tmp_path / f"{number}.html").write_text("tea")
    (tmp_path / "index.html").write_text("".join(f'<a href="{number}.html">a</a>' for number in range(40)))
    where = {"mode": "multiprocessing", "mode_config": {"processes": 1, "page_timeout": 1.5}}
    graph = crawl(tmp_path, plugins=[Vectorizer(model=by_topic_slowly)], event_bus=bus, **where)
    assert all(map(vectors, graph)) and len(bus.seen(EventType.WORKER_STARTED)) == 1


@pytest.mark.parametrize("kind", ["json", "sqlite", "postgresql", "mongodb"])
def test_every_storage_keeps_them(site, kind, request, tmp_path):
    is_file = kind in ("json", "sqlite")
    place, name = (tmp_path / f"site.{kind}", None) if is_file else (request.getfixturevalue(kind).url, "vectors")
    settings = {"path": place} if is_file else {"url": place, "name": name}
    graph = crawl(site.url, plugins=[Vectorizer(model=by_topic)], storage=kind, storage_config=settings)
    found = search(load(place, name=name), "drink", model=by_topic)
    assert found == search(graph, "drink") and found[0].url == site / "/tea"


def test_since_keeps_the_vectors_of_the_same_model_only(serve, bus):
    site = serve({"/": lambda asked: html("tea", status=304 if "if-none-match" in asked.headers else 200, ETag='"1"')})
    plugin = Vectorizer(model=by_topic)
    first = crawl(site.url, plugins=[plugin])
    again = crawl(site.url, plugins=[plugin], since=first, event_bus=bus)
    assert len(bus.seen(EventType.NODE_UNCHANGED)) == 1 and vectors(again[site.url]) == vectors(first[site.url])
    other = crawl(site.url, plugins=[Vectorizer(model=by_topic_reversed)], since=first)
    assert vectors(other[site.url]).int8 != vectors(first[site.url]).int8


def test_our_encoder_agrees_with_an_export_of_the_same_model():
    texts = ["Steep green tea for two minutes.", "Wie lese ich eine Datei?", "def f(x): return x + 1", "oil " * 200]
    ours, exported = (unit(Embedder(name).passages(texts)) for name in (SMALL, SMALL_ONNX))
    assert (ours * exported).sum(axis=1).min() > 0.95
    assert (ours @ exported.T)[~np.eye(4, dtype=bool)].max() < 0.4


def test_our_encoder_agrees_with_sentence_transformers_on_the_default_model():
    text = " ".join(f"Step {number}: steep the tea, потім налий чай." for number in range(12))
    theirs = (  # from sentence-transformers 6.3 in 32 bits
        "9/oB/ff7DAsGBv0C+PH8+/4D//UD/QQC+wj8+fz/Aw/9/QL5BQz8/vX/BQX///8IAv38AQD8AAAAAwDx9fwK/wMDDfv3BvcEAQAFBPsE"
        "AAUE/AQDBvsGDfoEBv///f8ABPv4CAARBAkI+vQC8wME/gME/Pn9+PYC9AEC+v8ECgULAP8C/wED/f/4/gL+8wMD9/j8/f/+9/79/P4A"
        "BAT4EQsD/wID8QAD7/sE/wgA+v3/AAX9A+8IBwD9CvYJ/v/98wD+Bf0AAv/99gT/AfwHAAL8HwUQFAYA/f79AwgJ+QYA/gT++gb6///9"
        "AAAC/v/+Av8UBvr9BP7/9/0HBfwHBfr+Afv+AgD9B/0F/QML+v/2/gj+/PwA9Pj7/AoA+gQL/gP1APkE+/r6CAEDAfoA/vwDEPsFBAUn"
        "BgUEBQYBAwX7+QMF/wME/wL9AvUDAAYB/A0DA/wC+P72Av7+Af38gf8C+AD98gsD/gP3AAQA/AQFAAoEAAQBD/75DPkAAQAB"
    )
    assert Embedder(DEFAULT_MODEL).query(text) @ unpack(theirs, 384)[0] > 0.995


def test_an_export_counts_as_the_same_model_and_another_model_does_not():
    ours, exported, other = map(Embedder, (SMALL, SMALL_ONNX, DEFAULT_MODEL))
    assert ours.made(exported.signature, 384) and not ours.made(other.signature, 384)


def test_a_saved_file_alone_downloads_no_onnx_program(site, cli, tmp_path):
    crawl(site.url, plugins=[Vectorizer(model=SMALL_ONNX, threads=1)]).save(tmp_path / "site.db")
    elsewhere = os.environ | {"HF_HUB_CACHE": str(tmp_path / "cache")}
    done = cli("search", "site.db", "engine", env=elsewhere)
    assert "by full text" in done.out and "--model" in done.err and not list(tmp_path.rglob("*.onnx"))
    assert "by meaning" in cli("search", "site.db", "engine", "--model", SMALL_ONNX, env=elsewhere).out


def test_ctrl_c_does_not_wait_for_a_download(site, serve, cli, tmp_path):
    hub = serve({"*": html(delay=20)})
    slow = os.environ | {"HF_ENDPOINT": hub.origin, "HF_HUB_CACHE": str(tmp_path), "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}
    process = cli.start("crawl", site.url, "--vectors", env=slow)
    while not hub.log and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert process.wait(10) == 130


def test_without_the_extra_a_model_is_refused_and_search_goes_by_text(site, cli, tmp_path):
    crawl(site.url, plugins=[Vectorizer(model=SMALL, threads=1)]).save(tmp_path / "site.db")
    (tmp_path / "onnxruntime.py").write_text("raise ImportError")
    refused, searched = cli("crawl", site.url, "--vectors"), cli("search", "site.db", "engine")
    assert refused.returncode == 2 and "[search]" in refused.err
    assert "/car" in searched.out and "[search]" in searched.err


def test_text_past_the_window_still_counts():
    embedder = Embedder(SMALL)
    tea, car = unit(embedder.passages(["word " * 300 + ending * 150 for ending in ("green tea ", "engine oil ")]))
    assert embedder.query("tea") @ tea > embedder.query("tea") @ car + 0.1


def test_the_default_model_answers_across_languages_from_a_saved_file(site, tmp_path):
    crawl(site.url, plugins=[Vectorizer(threads=1)]).save(tmp_path / "site.db")
    graph = load(tmp_path / "site.db")
    questions = {"how to make a hot drink": "/tea", "Wartung des Autos": "/car", "скільки спить кошеня": "/cat"}
    assert {question: search(graph, question)[0].url.removeprefix(site.origin) for question in questions} == questions


def test_a_folder_may_move_but_another_model_is_never_mixed_in(site, tmp_path, model_folder, monkeypatch):
    shutil.copytree(model_folder, tmp_path / "here")
    monkeypatch.chdir(tmp_path)
    graph = crawl(site.url, plugins=[Vectorizer(model="here", threads=1)])
    monkeypatch.chdir(tmp_path.parent)
    assert search(graph, "automobile")[0].url == site / "/car"
    moved = (tmp_path / "here").rename(tmp_path / "there")
    lost = search(graph, "engine")
    assert (lost.method, lost[0].url) == ("text", site / "/car") and "is not a folder" in lost.note
    assert search(graph, "automobile", model=moved)[0].url == site / "/car"
    with pytest.raises(ConfigError, match="not made by this model"):
        search(graph, "automobile", model=lambda texts: np.ones((len(texts), 384)))


@pytest.mark.parametrize("damaged", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_damaged_model_is_one_line(tmp_path, model_folder, damaged):
    shutil.copytree(model_folder, tmp_path / "model")
    with (tmp_path / "model" / damaged).open("r+b") as file:
        file.truncate(300)
    with pytest.raises(ConfigError, match=r"^the model .* cannot be loaded: .*\Z"):
        Embedder(str(tmp_path / "model"))

import os
import ssl
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import trustme

from graph_crawler import EventBus
from tests.support import servers
from tests.support.proxies import Proxy
from tests.support.site import Site

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def _no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(cleanup):
    def start(routes, **where):
        site = Site(routes, **where)
        cleanup.callback(site.close)
        return site

    return start


@pytest.fixture
def new_proxy(cleanup):
    def start():
        proxy = Proxy()
        cleanup.callback(proxy.close)
        return proxy

    return start


@pytest.fixture
def tls(tmp_path):
    """A server context, and the file of the authority that signed its certificate."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1", "localhost").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return context, str(tmp_path / "ca.pem")


@pytest.fixture
def bus():
    """An EventBus whose `seen(type)` lists the data of the events so far."""
    bus = EventBus(history_size=100_000)
    bus.seen = lambda kind: [event.data for event in bus.history if event.event_type == kind]
    return bus


@pytest.fixture
def cli(tmp_path, cleanup):
    """Runs the command in a scratch folder. `cli.start` does not wait for it."""

    def start(*words, **settings):
        command = [sys.executable, "-m", "graph_crawler", *map(str, words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": tmp_path}
        process = cleanup.enter_context(subprocess.Popen(command, **pipes | settings))
        cleanup.callback(process.kill)
        return process

    def run(*words, **settings):
        process = start(*words, **settings)
        process.out, process.err = process.communicate(timeout=60)
        return process

    run.start = start
    return run


@pytest.fixture(scope="session")
def public_data():
    """Test data published by other projects. It is not ours to ship, so tests that need it skip without it."""
    folder = Path(os.environ.get("GRAPH_CRAWLER_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set GRAPH_CRAWLER_TEST_DATA to the folder of public test data")
    return folder


@pytest.fixture(scope="session")
def chromium():
    return servers.find("chromium", "apt-get install chromium")


@pytest.fixture(scope="session")
def postgresql():
    with servers.PostgreSQL() as server:
        yield server


@pytest.fixture(scope="session")
def cluster():
    """Redis, and two workers that allow the tests' own plugins."""
    allowed = [f"--allow=tests.support.extensions:{name}" for name in ("SoupTitle", "Poison", "Article", "Stamp")]
    with servers.Redis() as redis, servers.workers(redis, 2, *allowed):
        yield redis


@pytest.fixture(scope="session")
def mongodb():
    with servers.MongoDB() as server:
        yield server

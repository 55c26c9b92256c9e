import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from graph_crawler import BaseNodePlugin, ConfigError, EventType, crawl
from tests.conftest import ROOT
from tests.support.extensions import Hook
from tests.support.graphs import RandomSite, shape
from tests.support.site import links


def in_processes(start_method=None):
    return {"mode": "multiprocessing", "mode_config": {"processes": 2, "start_method": start_method}}


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_a_local_plugin_is_set_up_and_torn_down_in_each_process(serve, tmp_path, start_method):
    class Local(BaseNodePlugin):
        def execute(self, context):
            context.user_data |= {"pid": os.getpid(), "lock": threading.Lock()}

        def teardown(self):
            (tmp_path / str(os.getpid())).touch()

    graph = crawl(serve({"*": links("/a", "/b")}).url, plugins=[Local()], **in_processes(start_method))
    torn_down = {int(path.name) for path in tmp_path.iterdir()}
    assert len(torn_down) == 2 and {node.user_data["pid"] for node in graph} <= torn_down - {os.getpid()}
    assert graph.stats.plugin_errors == {"user_data['lock']": 3} and multiprocessing.active_children() == []


def test_a_plugin_that_cannot_be_sent_or_set_up_is_an_error_before_the_crawl(serve):
    class Needy(Hook):
        def setup(self):
            raise FileNotFoundError("model.bin")

    site = serve({})
    for plugin, complaint in [
        (Hook(threading.Lock()), r"Hook cannot be sent.*setup\(\)"),
        (Needy(print), r"model\.bin"),
    ]:
        with pytest.raises(ConfigError, match=complaint):
            crawl(site.url, plugins=[plugin], **in_processes())
    assert site.log == [] and multiprocessing.active_children() == []


def test_killed_processes_are_replaced_and_cost_no_page(serve, bus):
    site, scanned = serve(RandomSite(4, size=300).routes), []

    def kill_now_and_then(event):
        scanned.append(event)
        if len(scanned) in (10, 90):
            os.kill(min(child.pid for child in multiprocessing.active_children()), signal.SIGKILL)

    bus.subscribe(EventType.NODE_SCANNED, kill_now_and_then)
    assert shape(crawl(site.url, event_bus=bus, **in_processes())) == shape(crawl(site.url))
    assert bus.seen(EventType.WORKER_LOST)


def descendants(pid):
    children = [
        int(word) for task in Path(f"/proc/{pid}/task").iterdir() for word in (task / "children").read_text().split()
    ]
    return children + [each for child in children for each in descendants(child)]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("start_method", ["fork", "spawn"])
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_no_process_outlives_the_crawl(serve, cli, tmp_path, start_method, ending):
    site = serve({"*": links("/hang")})
    options = [
        "--processes=2",
        f"--mode-config=start_method={start_method}",
        "--plugin=tests.support.extensions:Poison",
    ]
    process = cli.start("crawl", site.url, "-o", tmp_path / "s.db", *options, cwd=ROOT)
    while "/hang" not in site.paths:
        time.sleep(0.05)
    time.sleep(0.3)
    children = descendants(process.pid)
    process.send_signal(ending)
    process.wait(10)
    deadline = time.monotonic() + 5
    while any(map(is_running, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(children) >= 2 and not any(map(is_running, children))


def test_spawn_without_a_main_guard_says_so(serve, tmp_path):
    (script := tmp_path / "script.py").write_text(
        f"import graph_crawler\ngraph_crawler.crawl({serve({}).url!r}, **{in_processes('spawn')})"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert 'if __name__ == "__main__"' in done.stderr.splitlines()[-1]

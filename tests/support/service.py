import signal
import subprocess
import sys
import time

import httpx

from graph_crawler import GraphCrawlerClient
from tests.support.servers import Server

TOKEN = "open-sesame"


class Service(Server):
    """`graph-crawler serve`, in a process of its own. All that it prints is in `log`."""

    stop_signal = signal.SIGTERM

    def __init__(self, *flags, token=TOKEN):
        super().__init__()
        self.url, self.log = f"http://127.0.0.1:{self.port}", self.folder / "log"
        self.command = [
            sys.executable,
            "-m",
            "graph_crawler",
            "serve",
            "--port",
            str(self.port),
            "--data",
            "data",
            *flags,
        ]
        self.command += ["--token", token] if token else []
        self.client = GraphCrawlerClient(self.url, TOKEN)

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, stdout=log, stderr=log, start_new_session=True
            )
        until(lambda: self.process.poll() is not None or self.is_ready())
        assert self.process.poll() is None, self.log.read_text()

    def crash_and_restart(self):
        self.process.kill()
        self.process.wait()
        self.start()

    def call(self, method, path, token=TOKEN, **more):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.request(method, f"{self.url}/api/v1/crawls{path}", headers=headers, timeout=60, **more)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result

"""Real database servers, each on a free loopback port with its data in a temporary folder."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from redis import Redis as Client


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def find(program, how_to_get_it, *places):
    """A missing program skips the test, but fails it where REQUIRE_SERVERS is set."""
    path = os.environ.get(program.upper()) or shutil.which(program) or next(map(str, places), None)
    if path is None:
        (pytest.fail if os.environ.get("REQUIRE_SERVERS") else pytest.skip)(f"{program} is missing: {how_to_get_it}")
    return path


class Server:
    user = None
    stop_signal = signal.SIGKILL

    def __init__(self):
        self.port, self.folder = free_port(), Path(tempfile.mkdtemp())

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command, user=self.user, cwd=self.folder, **quiet)
        deadline = time.monotonic() + 60
        while not self.is_ready():
            assert self.process.poll() is None and time.monotonic() < deadline, f"{self.command[0]} did not start"
            time.sleep(0.05)

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder)


class PostgreSQL(Server):
    stop_signal = signal.SIGQUIT  # at once, as in a crash

    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"), reverse=True)
        self.programs = Path(find("postgres", "apt-get install postgresql", *debian)).resolve().parent
        super().__init__()
        if os.geteuid() == 0:  # which it refuses to run as
            self.user = "nobody"
            shutil.chown(self.folder, self.user)
        initdb = [
            self.programs / "initdb",
            "-D",
            "data",
            "-U",
            "tester",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-sync",
            "--no-locale",
        ]
        subprocess.run(initdb, user=self.user, cwd=self.folder, check=True, capture_output=True)
        self.command = [self.programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self.url = f"postgresql://tester:hunter2@127.0.0.1:{self.port}/postgres"

    def is_ready(self):
        return (
            subprocess.run([self.programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]).returncode
            == 0
        )


class MongoDB(Server):
    stop_signal = signal.SIGTERM

    def __init__(self):
        program = find("mongod", "install conda-forge's mongodb, and put mongod on PATH or in MONGOD")
        super().__init__()
        self.command = [program, "--dbpath", ".", "--bind_ip", "127.0.0.1", "--port", str(self.port), "--nounixsocket"]
        self.url = f"mongodb://127.0.0.1:{self.port}/crawls"


class Redis(Server):
    def __init__(self):
        program = find("redis-server", "apt-get install redis-server")
        super().__init__()
        self.command = [program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.url = f"redis://127.0.0.1:{self.port}/0"


@contextmanager
def workers(redis, count, *options):
    """Yields the processes, once each is listening."""
    client = Client.from_url(redis.url)

    def listening():
        return {each["id"] for each in client.client_list() if each["cmd"] == "brpop"}

    earlier, deadline = listening(), time.monotonic() + 60
    command = [sys.executable, "-m", "graph_crawler", "worker", "--broker", redis.url, "--processes=1", *options]
    root = Path(__file__).parents[2]
    processes = [subprocess.Popen(command, cwd=root, stderr=subprocess.DEVNULL) for _ in range(count)]
    try:
        with client:
            while len(listening() - earlier) < count:
                assert time.monotonic() < deadline and all(each.poll() is None for each in processes)
                time.sleep(0.05)
        yield processes
    finally:
        for process in processes:
            process.kill()
            process.wait()

"""A crawl through the service, while it is polled and listened to."""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

import msgspec
import uvloop
from websockets.asyncio.client import connect

from benchmarks.real_sites import served
from benchmarks.timing import ours, time_once
from tests.support.service import TOKEN, Service

LISTENERS = 100


def service(rounds, site="java"):
    """[SITE]: against the library, both into SQLite. The listeners and the poller share the machine's cores."""
    with served(site) as url, Service("--allow-private") as server, tempfile.TemporaryDirectory() as folder:
        place = {"storage": "sqlite", "storage_config": {"path": str(Path(folder, "site.db"))}, "overwrite": True}
        library, hosted, latencies = [], [], []
        for _ in range(rounds):
            library.append(time_once(ours(url, **place)).seconds)
            began = time.perf_counter()
            crawl = server.client.start(url, per_host=32)
            latencies += uvloop.run(_watch(server, crawl.id))
            hosted.append(time.perf_counter() - began)
        alone, through = statistics.median(library), statistics.median(hosted)
        print(f"library {alone:.2f} s, service {through:.2f} s: {through / alone:.2f}x")
        p99 = statistics.quantiles(latencies, n=100, method="inclusive")[98]
        print(
            f"{len(latencies)} status calls: median {statistics.median(latencies) * 1e3:.1f} ms, p99 {p99 * 1e3:.1f} ms"
        )


async def _watch(server, crawl_id):
    path = f"/api/v1/crawls/{crawl_id}"

    async def listen():
        async with connect(f"ws://127.0.0.1:{server.port}{path}/events?token={TOKEN}", max_size=None) as socket:
            async for message in socket:
                last = message
        assert msgspec.json.decode(last)["crawl"]["state"] == "completed"

    listening, latencies = asyncio.gather(*(listen() for _ in range(LISTENERS))), []
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    while not listening.done():
        began = time.perf_counter()
        writer.write(f"GET {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n\r\n".encode())
        await reader.readuntil(b'"error":null}')
        latencies.append(time.perf_counter() - began)
        await asyncio.sleep(0.02)
    writer.close()
    await listening
    return latencies

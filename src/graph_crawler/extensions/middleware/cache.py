import hashlib
import json
import os
import sqlite3
from time import time

from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.interfaces.middleware import BaseMiddleware, MiddlewareContext
from graph_crawler.domain.paths import typed_path
from graph_crawler.domain.value_objects.response import FetchResponse
from graph_crawler.extensions.middleware import cache_rules

_SCHEMA = """
    PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS answers (
        key BLOB PRIMARY KEY, used REAL, size INTEGER, fresh_until REAL, agent TEXT, status, headers, is_text, body
    );
    CREATE INDEX IF NOT EXISTS by_use ON answers (used, size);
"""
_NOT_IN_KEY = frozenset({"user-agent", "if-none-match", "if-modified-since"})


class CacheMiddleware(BaseMiddleware):
    """Keeps answers in a folder, by HTTP's caching rules. Past `max_bytes`, the least recently used go.

    An answer is filed under its URL and every header and cookie sent for it, so one login never gets another's.
    `default_ttl` is for answers whose server does not say how long they last.
    """

    order = 60
    reads_bodies = True

    def __init__(self, path: str | os.PathLike[str], max_bytes: int = 1024**3, default_ttl: float = 0.0) -> None:
        self._folder = typed_path(path)
        self._max_bytes = max_bytes
        self._default_ttl = default_ttl

    def setup(self) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / "answers.db").touch(0o600)  # it may hold logged-in pages
            self._db = sqlite3.connect(self._folder / "answers.db", isolation_level=None, check_same_thread=False)
            self._db.executescript(_SCHEMA)
        except (OSError, sqlite3.Error) as error:
            raise ConfigError(f"cannot keep a cache in {self._folder}: {error}; choose another folder") from error
        self._make_room()

    def teardown(self) -> None:
        if database := vars(self).pop("_db", None):
            database.close()

    def process(self, context: MiddlewareContext) -> None:
        if context.method != "GET":
            return
        key = _key(context)
        stored, fresh_until = self._look_up(key, context)
        context.data["cache"] = key, None
        if (
            stored
            and fresh_until > time()
            and "no-cache" not in cache_rules.directives(context.header("cache-control"))
        ):
            context.response = stored
            self._db.execute("UPDATE answers SET used = ? WHERE key = ?", (time(), key))
            context.publish(EventType.CACHE_HIT, url=context.url)
            return
        if stored and not context.header("if-none-match") and not context.header("if-modified-since"):
            context.headers.update(cache_rules.validators(stored.headers))
            context.data["cache"] = key, stored
        context.publish(EventType.CACHE_MISS, url=context.url)

    def on_response(self, context: MiddlewareContext) -> None:
        response = context.response
        if response is None or not context.sent or context.method != "GET":
            return
        key, stored = context.data["cache"]
        if stored and response.status_code == 304:
            stored.headers |= {
                name: value for name, value in response.headers.items() if not name.startswith("content-")
            }
            stored.elapsed = response.elapsed
            response = context.response = stored
            context.publish(EventType.CACHE_REVALIDATED, url=context.url)
        if cache_rules.may_store(response) and key == _key(context):  # the cookies may have changed meanwhile
            self._store(key, response, context)

    def _look_up(self, key: bytes, context: MiddlewareContext) -> tuple[FetchResponse | None, float]:
        query = "SELECT fresh_until, agent, status, headers, is_text, body FROM answers WHERE key = ?"
        if (row := self._db.execute(query, (key,)).fetchone()) is None:
            return None, 0.0
        fresh_until, agent, status, headers, is_text, body = row
        html = body.decode(errors="surrogatepass") if is_text else None
        stored = FetchResponse(context.url, html, status, json.loads(headers), body=b"" if is_text else body)
        is_for_another = "user-agent" in stored.headers.get("vary", "").lower() and agent != context.header(
            "user-agent"
        )
        return (None, 0.0) if is_for_another else (stored, fresh_until)

    def _store(self, key: bytes, response: FetchResponse, context: MiddlewareContext) -> None:
        now, markup, headers = time(), response.markup, json.dumps(response.headers)
        fresh_until = cache_rules.fresh_until(response, now, self._default_ttl)
        body = markup if isinstance(markup, bytes) else markup.encode(errors="surrogatepass")
        size = len(body) + len(headers) + 200
        if size > self._max_bytes or not (fresh_until > now or cache_rules.validators(response.headers)):
            return
        row = (
            key,
            now,
            size,
            fresh_until,
            context.header("user-agent"),
            response.status_code,
            headers,
            body is not markup,
            body,
        )
        self._db.execute("REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        context.publish(EventType.CACHE_STORED, url=context.url)
        self._size += size
        if self._size > self._max_bytes:
            self._make_room()

    def _make_room(self) -> None:
        """Down to nine tenths, so that it is not needed again at once."""
        total = "SELECT total(size) FROM answers"
        if self._db.execute(total).fetchone()[0] > self._max_bytes * 0.9:
            self._db.execute(
                "DELETE FROM answers WHERE rowid IN (SELECT rowid FROM "
                "(SELECT rowid, sum(size) OVER (ORDER BY used DESC) AS newer FROM answers) WHERE newer > ?)",
                (self._max_bytes * 0.9,),
            )
        self._size = self._db.execute(total).fetchone()[0]


def _key(context: MiddlewareContext) -> bytes:
    headers = sorted(
        (name.lower(), value) for name, value in context.headers.items() if name.lower() not in _NOT_IN_KEY
    )
    jar = getattr(context.driver, "cookies", None)
    cookies = sorted(jar()) if callable(jar) else None
    identity = (context.url, headers, cookies, type(context.driver).__name__, context.is_page, context.max_body_bytes)
    return hashlib.sha256(ascii(identity).encode()).digest()

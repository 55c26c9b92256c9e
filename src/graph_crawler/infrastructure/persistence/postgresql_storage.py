import asyncio
import hashlib
from collections.abc import Coroutine, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import msgspec

from graph_crawler.domain.dto.graph_dto import GraphDTO, check_format
from graph_crawler.domain.errors import MissingExtra
from graph_crawler.domain.value_objects.crawl_info import CrawlInfo
from graph_crawler.infrastructure.event_loop import new_event_loop
from graph_crawler.infrastructure.persistence.server_storage import CONNECT_SECONDS, OPERATION_SECONDS, ServerStorage
from graph_crawler.infrastructure.persistence.sql_rows import COLUMNS, ROWS_AT_ONCE, from_row, to_row

try:
    import asyncpg
except ImportError:
    raise MissingExtra("PostgreSQL storage", "postgresql") from None

T = TypeVar("T")

_SCHEMA = """
SELECT pg_advisory_xact_lock(hashtext('graph_crawler schema'));
CREATE TABLE IF NOT EXISTS graph_crawler_crawls (
    name text PRIMARY KEY, format text NOT NULL, version integer NOT NULL, info json NOT NULL
);
CREATE TABLE IF NOT EXISTS graph_crawler_anchors (
    crawl text COLLATE "C", id integer, text text NOT NULL, PRIMARY KEY (crawl, id)
);
CREATE TABLE IF NOT EXISTS graph_crawler_nodes (
    crawl text COLLATE "C", id integer, url text NOT NULL, outcome text NOT NULL, depth integer, reason text,
    status_code integer, internal boolean NOT NULL, page json, links json, text text, PRIMARY KEY (crawl, id)
);
-- Compressing would cost more than the rest of the write.
ALTER TABLE graph_crawler_nodes ALTER text SET STORAGE EXTERNAL, ALTER links SET STORAGE EXTERNAL;
"""
_UPSERT_HEAD = """
INSERT INTO graph_crawler_crawls VALUES ($1, $2, $3, $4)
ON CONFLICT (name) DO UPDATE SET format = $2, version = $3, info = $4
"""


class PostgreSQLStorage(ServerStorage):
    """The lock is an advisory lock on the one connection, so losing the connection ends the crawl."""

    schemes = ("postgresql", "postgres")
    errors = (OSError, ValueError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError)

    _loop: asyncio.AbstractEventLoop | None = None
    _connection: Any = None

    def _exists(self) -> bool:
        query = "SELECT true FROM graph_crawler_crawls WHERE name = $1"
        return self._has_schema() and bool(self._run(self._database.fetchval(query, self.name)))

    def _read(self) -> Generator[GraphDTO]:
        with self._transaction(isolation="repeatable_read", readonly=True):
            query = "SELECT format, version, info FROM graph_crawler_crawls WHERE name = $1"
            name, version, info = self._run(self._database.fetchrow(query, self.name)) or (None, None, "")
            check_format(name, version, self.label)
            crawl = msgspec.json.decode(info, type=CrawlInfo)
            for rows in self._chunks("SELECT id, text FROM graph_crawler_anchors", 20 * ROWS_AT_ONCE):
                yield GraphDTO(crawl=crawl, first_anchor=rows[0][0], anchors=[text for _, text in rows])
            for rows in self._chunks(f"SELECT {', '.join(COLUMNS)} FROM graph_crawler_nodes", ROWS_AT_ONCE):
                yield GraphDTO(crawl=crawl, nodes=list(map(from_row, rows)))
            yield GraphDTO(crawl=crawl)

    def _append(self, batch: GraphDTO) -> None:
        with self._transaction():
            query = "DELETE FROM graph_crawler_nodes WHERE crawl = $1 AND id = ANY($2)"
            self._run(self._database.execute(query, self.name, [node.id for node in batch.nodes]))
            self._insert(batch)

    def _replace(self, batches: Iterable[GraphDTO]) -> None:
        if not self._has_schema():
            self._run(self._database.execute(_SCHEMA))
        with self._transaction():
            self._delete_rows()
            for batch in batches:
                self._insert(batch)

    def _delete(self) -> None:
        if self._has_schema():
            with self._transaction():
                self._delete_rows()

    def _try_lock(self) -> bool:
        key = int.from_bytes(hashlib.sha256(f"graph_crawler {self.name}".encode()).digest()[:8], signed=True)
        try:
            with self._transaction():  # it waits a moment, for the server to notice that a writer was killed
                self._run(self._database.execute(f"SET LOCAL lock_timeout = '1s'; SELECT pg_advisory_lock({key})"))
        except asyncpg.LockNotAvailableError:
            return False
        return True

    def _release(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(*self.errors):
                self._run(connection.close(timeout=CONNECT_SECONDS))
        if self._loop:
            self._loop.close()
            self._loop = None

    @property
    def _database(self) -> Any:
        if self._connection is None:
            connecting = asyncpg.connect(self._url, timeout=CONNECT_SECONDS, command_timeout=OPERATION_SECONDS)
            self._connection = self._run(connecting)
        return self._connection

    def _run(self, operation: Coroutine[Any, Any, T]) -> T:
        self._loop = self._loop or new_event_loop()
        return self._loop.run_until_complete(operation)

    @contextmanager
    def _transaction(self, **options: Any) -> Iterator[None]:
        transaction = self._database.transaction(**options)
        self._run(transaction.start())
        try:
            yield
        except BaseException:
            with suppress(*self.errors):  # the connection may be what failed
                self._run(transaction.rollback())
            raise
        self._run(transaction.commit())

    def _has_schema(self) -> bool:
        return bool(self._run(self._database.fetchval("SELECT to_regclass('graph_crawler_nodes')")))

    def _chunks(self, select: str, size: int) -> Iterator[list[Any]]:
        """Ids have no gaps, so each chunk is a range of the primary key."""
        query, first = f"{select} WHERE crawl = $1 AND id >= $2 AND id < $3 ORDER BY id", 0
        while rows := self._run(self._database.fetch(query, self.name, first, first + size)):
            yield rows
            first += size

    def _insert(self, batch: GraphDTO) -> None:
        database, name = self._database, self.name
        anchors = [(name, index, text) for index, text in enumerate(batch.anchors, batch.first_anchor)]
        self._run(database.copy_records_to_table("graph_crawler_anchors", records=anchors))
        nodes = [(name, *to_row(node)) for node in batch.nodes]
        self._run(database.copy_records_to_table("graph_crawler_nodes", records=nodes))
        info = msgspec.json.encode(batch.crawl).decode()
        self._run(database.execute(_UPSERT_HEAD, name, batch.format, batch.version, info))

    def _delete_rows(self) -> None:
        for rows in ("nodes WHERE crawl", "anchors WHERE crawl", "crawls WHERE name"):
            self._run(self._database.execute(f"DELETE FROM graph_crawler_{rows} = $1", self.name))

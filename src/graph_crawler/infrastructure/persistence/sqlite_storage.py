import sqlite3
from collections.abc import Generator, Iterable
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from graph_crawler.domain.dto.graph_dto import GraphDTO, check_format
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.value_objects.crawl_info import CrawlInfo
from graph_crawler.domain.value_objects.links import TAG_BITS
from graph_crawler.infrastructure.persistence.file_storage import FileStorage
from graph_crawler.infrastructure.persistence.sql_rows import COLUMNS, ROWS_AT_ONCE, from_row, to_row

_PAGE_FIELDS = ("content_type", "content_hash", "fetched_at", "response_time", "size", "metadata", "user_data")
_SCHEMA = f"""
PRAGMA page_size = 16384;
CREATE TABLE crawl (format TEXT NOT NULL, version INTEGER NOT NULL, info TEXT NOT NULL);
CREATE TABLE anchors (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE nodes (
    id INTEGER PRIMARY KEY, url TEXT NOT NULL, outcome TEXT NOT NULL, depth INTEGER, reason TEXT,
    status_code INTEGER, internal INTEGER NOT NULL, page TEXT, links TEXT, text TEXT
);
CREATE VIEW pages AS SELECT
    id, url, outcome, reason, status_code, depth, internal,
    json_extract(page, '$.metadata.title') AS title,
    json_extract(page, '$.metadata.h1') AS h1,
    json_extract(page, '$.metadata.description') AS description,
    {", ".join(f"json_extract(page, '$.{name}') AS {name}" for name in _PAGE_FIELDS)},
    text
FROM nodes;
CREATE VIEW links AS SELECT
    source.id AS source_id, source.url AS source_url, target.id AS target_id, target.url AS target_url,
    target.outcome AS target_outcome, target.status_code AS target_status, anchors.text AS anchor_text,
    target.internal,
    {", ".join(f"json_extract(link.value, '$[2]') & {bit} > 0 AS {name}" for name, bit in TAG_BITS.items())}
FROM nodes AS source
CROSS JOIN json_each(source.links) AS link
CROSS JOIN nodes AS target ON target.id = json_extract(link.value, '$[0]')
LEFT JOIN anchors ON anchors.id = json_extract(link.value, '$[1]');
"""
_ROWS_PER_STATEMENT = 90  # one statement takes the GIL once; older builds allow 999 parameters


class SQLiteStorage(FileStorage):
    """Settings: `path`. docs/storage.md describes its tables and views."""

    errors = (OSError, sqlite3.Error)
    _writer: sqlite3.Connection | None = None

    def _read(self) -> Generator[GraphDTO]:
        with closing(_connect(self.path)) as database:
            database.execute("BEGIN")  # one snapshot for all that follows
            crawl = self._read_head(database)
            for first_anchor, rows in _chunks(database.execute("SELECT text FROM anchors ORDER BY id")):
                yield GraphDTO(crawl=crawl, first_anchor=first_anchor, anchors=[text for (text,) in rows])
            for _, rows in _chunks(database.execute(f"SELECT {', '.join(COLUMNS)} FROM nodes ORDER BY id")):
                yield GraphDTO(crawl=crawl, nodes=list(map(from_row, rows)))
            yield GraphDTO(crawl=crawl)

    def _read_head(self, database: sqlite3.Connection) -> CrawlInfo:
        name = version = None
        try:
            name, version = database.execute("SELECT format, version FROM crawl").fetchone() or (None, None)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_NOTADB):
                raise
        check_format(name, version, self.label)
        return msgspec.json.decode(database.execute("SELECT info FROM crawl").fetchone()[0], type=CrawlInfo)

    def _append(self, batch: GraphDTO) -> None:
        if self._writer is None:
            self._writer = _connect(self.path)
            self._writer.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        _write(self._writer, [batch])

    def _replace(self, batches: Iterable[GraphDTO]) -> None:
        with self._replacement() as draft:
            with closing(_connect(draft)) as database:
                database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;" + _SCHEMA)
                _write(database, batches)
            self._drop_log()

    def _compact(self, graph: Graph) -> None:
        self._close_writer()

    def _delete(self) -> None:
        self._drop_log()
        self.path.unlink(missing_ok=True)

    def _release(self) -> None:
        self._close_writer()
        super()._release()

    def _close_writer(self) -> None:
        """Leave one plain file, which also opens from a read-only place. A reader may prevent that."""
        if writer := self._writer:
            self._writer = None
            with closing(writer), suppress(sqlite3.Error):
                writer.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")

    def _drop_log(self) -> None:
        """A killed crawl's log goes into its own file, so that it cannot be applied to the next one."""
        if self._writer is None and self._beside("-wal").exists() and self.path.exists():
            self._writer = _connect(self.path)
        self._close_writer()
        for suffix in ("-wal", "-shm", "-journal"):
            self._beside(suffix).unlink(missing_ok=True)


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, isolation_level=None, timeout=30)


def _chunks(cursor: sqlite3.Cursor) -> Generator[tuple[int, list[tuple[str]]]]:
    """Rows a few at a time, each lot with the number of rows before it."""
    done = 0
    while rows := cursor.fetchmany(ROWS_AT_ONCE):
        yield done, rows
        done += len(rows)


def _write(database: sqlite3.Connection, batches: Iterable[GraphDTO]) -> None:
    with database:
        database.execute("BEGIN IMMEDIATE")
        for batch in batches:
            _upsert(database, "anchors", list(enumerate(batch.anchors, batch.first_anchor)))
            _upsert(database, "nodes", list(map(to_row, batch.nodes)))
        head = (batch.format, batch.version, msgspec.json.encode(batch.crawl).decode())
        database.execute("REPLACE INTO crawl (rowid, format, version, info) VALUES (1, ?, ?, ?)", head)


def _upsert(database: sqlite3.Connection, table: str, rows: list[tuple[object, ...]]) -> None:
    for first in range(0, len(rows), _ROWS_PER_STATEMENT):
        some = rows[first : first + _ROWS_PER_STATEMENT]
        places = ",".join([f"({','.join('?' * len(some[0]))})"] * len(some))
        database.execute(f"REPLACE INTO {table} VALUES {places}", [value for row in some for value in row])

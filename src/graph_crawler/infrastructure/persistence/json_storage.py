"""A crawl as one JSON file. A running crawl appends to FILE.journal, which is folded in at the end."""

import codecs
import os
from collections.abc import Generator, Iterable
from contextlib import ExitStack, suppress
from itertools import chain
from typing import Any

import msgspec

from graph_crawler.domain.dto.graph_dto import GraphDTO, NodeDTO, check_format
from graph_crawler.domain.dto.graph_mapper import GraphMapper
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import StorageError
from graph_crawler.domain.value_objects.crawl_info import CrawlInfo
from graph_crawler.infrastructure.persistence.file_storage import FileStorage

_encode = msgspec.json.Encoder().encode
_decode_node = msgspec.json.Decoder(NodeDTO).decode
_decode_batch = msgspec.json.Decoder(GraphDTO).decode
_NODES_AT_ONCE = 500


class _File(msgspec.Struct):
    """The top level, left undecoded until the format is known."""

    format: Any = None
    version: Any = None
    revision: Any = ""  # random. A journal begins with that of the file which it continues.
    crawl: msgspec.Raw = msgspec.Raw(b"{}")
    anchors: msgspec.Raw = msgspec.Raw(b"[]")
    nodes: msgspec.Raw = msgspec.Raw(b"[]")


class JSONStorage(FileStorage):
    """Settings: `path`."""

    _revision = b""
    _journal_end = 0  # of its last whole line

    def _read(self) -> Generator[GraphDTO]:
        with ExitStack() as files:
            journal: Iterable[bytes] = ()
            with suppress(FileNotFoundError):  # opened first, since a writer replaces the file before removing it
                journal = files.enter_context(self._beside(".journal").open("rb"))
            yield from self._read_file()
            self._journal_end = 0
            for line in journal:
                if not line.endswith(b"\n") or (not self._journal_end and line != self._revision + b"\n"):
                    break  # torn by a kill, or left from a replaced file
                if self._journal_end:
                    yield _decode_batch(line)
                self._journal_end += len(line)

    def _read_file(self) -> Generator[GraphDTO]:
        try:
            file = msgspec.json.decode(self.path.read_bytes().removeprefix(codecs.BOM_UTF8), type=_File)
        except msgspec.DecodeError as error:
            raise StorageError(
                f"{self.label} is not a crawl saved by graph-crawler, or is cut short: {error}"
            ) from None
        check_format(file.format, file.version, self.label)
        self._revision = str(file.revision).encode()
        crawl = msgspec.json.decode(file.crawl, type=CrawlInfo)
        yield GraphDTO(crawl=crawl, anchors=msgspec.json.decode(file.anchors, type=list[str]))
        nodes = msgspec.json.decode(file.nodes, type=list[msgspec.Raw])
        for first in range(0, len(nodes), _NODES_AT_ONCE):
            yield GraphDTO(crawl=crawl, nodes=list(map(_decode_node, nodes[first : first + _NODES_AT_ONCE])))

    def _append(self, batch: GraphDTO) -> None:
        line = (b"" if self._journal_end else self._revision + b"\n") + _encode(batch) + b"\n"
        if not self._journal_end:
            self._beside(".journal").unlink(missing_ok=True)
            self._beside(".journal").touch(self.path.stat().st_mode)
        with self._beside(".journal").open("ab") as journal:
            journal.truncate(self._journal_end)
            journal.write(line)
        self._journal_end += len(line)

    def _replace(self, batches: Iterable[GraphDTO]) -> None:
        batches, revision = iter(batches), os.urandom(8).hex()
        first = next(batches)
        head = {"format": first.format, "version": first.version, "revision": revision, "crawl": first.crawl}
        with self._replacement() as draft, draft.open("wb", buffering=1024 * 1024) as file:
            file.write(_encode(head)[:-1] + b',\n"anchors":' + _encode(first.anchors) + b',\n"nodes":[')
            separator = b"\n"
            for node in chain.from_iterable(batch.nodes for batch in chain([first], batches)):
                file.writelines((separator, _encode(node)))
                separator = b",\n"
            file.write(b"\n]}\n")
        self._revision, self._journal_end = revision.encode(), 0
        self._beside(".journal").unlink(missing_ok=True)

    def _compact(self, graph: Graph) -> None:
        if self._journal_end:
            self._replace(GraphMapper.to_batches(graph))

    def _delete(self) -> None:
        self.path.unlink(missing_ok=True)
        self._beside(".journal").unlink(missing_ok=True)

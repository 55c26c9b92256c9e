"""A crawl in MongoDB, with a document for each node.

A lone server has no transactions. So documents are only ever added, each marked with its writer and batch,
and a batch counts once the crawl's head document says so. A node's latest document is its state.
"""

import os
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from typing import Any

import msgspec

from graph_crawler.domain.dto.graph_dto import GraphDTO, NodeDTO, check_format
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import MissingExtra, StorageError
from graph_crawler.domain.value_objects.crawl_info import CrawlInfo
from graph_crawler.infrastructure.persistence.server_storage import CONNECT_SECONDS, OPERATION_SECONDS, ServerStorage

try:
    import pymongo
    from pymongo.collection import Collection

    from graph_crawler.infrastructure.persistence.mongodb_lease import Lease
except ImportError:
    raise MissingExtra("MongoDB storage", "mongodb") from None

Document = dict[str, Any]

_PIECE_BYTES = 8 * 1024 * 1024  # a document holds at most 16 MiB
_NODES_AT_ONCE = 1000
_READ_TRIES = 5


class MongoDBStorage(ServerStorage):
    schemes = ("mongodb", "mongodb+srv")
    errors = (OSError, ValueError, pymongo.errors.PyMongoError)

    _client: pymongo.MongoClient[Document] | None = None
    _lease: Lease | None = None
    _writer = ""
    _committed: dict[str, int]  # each writer's last batch that counts

    def _exists(self) -> bool:
        return "version" in self._head()

    def _load(self, context: Mapping[str, Any]) -> Graph | None:
        for _ in range(_READ_TRIES):
            removals = self._head().get("removals")
            try:
                graph = super()._load(context)
            except StorageError:
                if self._head().get("removals") == removals:
                    raise
            else:
                if self._head().get("removals") == removals:
                    return graph
        raise StorageError(f"{self.label} keeps being replaced while it is read: try again")

    def _read(self) -> Generator[GraphDTO]:
        head = self._head()
        check_format(head.get("format"), head.get("version"), self.label)
        crawl = msgspec.json.decode(head["info"], type=CrawlInfo)
        counted = [{"writer": writer, "batch": {"$lte": last}} for writer, last in head["committed"].items()]
        query, order = {"crawl": self.name, "$or": counted}, [("id", 1), ("batch", 1), ("piece", 1)]
        with closing(self._collection("anchors").find(query, sort=order)) as documents:
            for document, data in _joined(documents):
                anchors = msgspec.json.decode(data or b"[]", type=list[str])
                yield GraphDTO(crawl=crawl, first_anchor=document["id"], anchors=anchors)
        nodes: list[NodeDTO] = []
        with closing(self._collection("nodes").find(query, sort=order, batch_size=_NODES_AT_ONCE)) as documents:
            for document, data in _joined(documents):
                if nodes and nodes[-1].id == document["id"]:
                    nodes.pop()
                elif len(nodes) >= _NODES_AT_ONCE:
                    yield GraphDTO(crawl=crawl, nodes=nodes)
                    nodes = []
                nodes.append(_node(document, data))
        yield GraphDTO(crawl=crawl, nodes=nodes)

    def _append(self, batch: GraphDTO) -> None:
        self._write([batch], dict(self._head()["committed"]))

    def _replace(self, batches: Iterable[GraphDTO]) -> None:
        self._writer = ""
        for name in ("anchors", "nodes"):
            self._collection(name).create_index([("crawl", 1), ("id", 1), ("batch", 1), ("piece", 1)])
        self._write(batches, {})
        self._remove({"writer": {"$ne": self._writer}})

    def _compact(self, graph: Graph) -> None:
        """Leave one document for each node, so that the collection is plain to query."""
        committed, stale = self._head()["committed"], []
        fields, latest = ["id", "batch", "writer"], Document()
        for document in self._collection("nodes").find({"crawl": self.name}, fields, sort=[("id", -1), ("batch", -1)]):
            is_counted = document["batch"] <= committed.get(document["writer"], -1)
            if is_counted and latest.get("id") != document["id"]:
                latest = document
            elif not is_counted or document["batch"] != latest["batch"]:
                stale.append(document["_id"])
        for first in range(0, len(stale), 100 * _NODES_AT_ONCE):
            self._remove({"_id": {"$in": stale[first : first + 100 * _NODES_AT_ONCE]}}, ["nodes"])

    def _delete(self) -> None:
        self._commit({"$unset": dict.fromkeys(("format", "version", "info", "committed"))})
        self._remove({})

    def _try_lock(self) -> bool:
        lease = Lease(self._collection("crawls"), self.name)
        self._lease, self._writer = lease if lease.acquire() else None, ""
        return self._lease is not None

    def _release(self) -> None:
        if self._lease:
            self._lease.release()
        if self._client:
            self._client.close()
        self._lease = self._client = None

    def _collection(self, name: str) -> Collection[Document]:
        if self._client is None:
            self._client = pymongo.MongoClient(
                self._url, serverSelectionTimeoutMS=CONNECT_SECONDS * 1000, socketTimeoutMS=OPERATION_SECONDS * 1000
            )
        return self._client.get_default_database("graph_crawler")[f"graph_crawler_{name}"]

    def _head(self) -> Document:
        return self._collection("crawls").find_one({"_id": self.name}) or {}

    def _write(self, batches: Iterable[GraphDTO], committed: dict[str, int]) -> None:
        # After a failure the writer gets a new name, so that what it left behind never comes to count.
        writer, self._writer = self._writer or os.urandom(8).hex(), ""
        mark = {"crawl": self.name, "writer": writer, "batch": max(committed.values(), default=0) + 1}
        for batch in batches:
            if batch.anchors:
                anchors = _pieces(mark | {"id": batch.first_anchor}, msgspec.json.encode(batch.anchors))
                self._collection("anchors").insert_many(anchors)
            if nodes := [document for node in batch.nodes for document in _documents(mark, node)]:
                self._collection("nodes").insert_many(nodes, ordered=False)
        info = msgspec.json.encode(batch.crawl).decode()
        head = {"format": batch.format, "version": batch.version, "info": info}
        self._commit({"$set": head | {"committed": committed | {writer: mark["batch"]}}})
        self._writer = writer

    def _commit(self, change: Document) -> None:
        if not self._lease or not self._collection("crawls").update_one(self._lease.held, change).matched_count:
            raise StorageError(f"another crawl has taken over {self.label}")

    def _remove(self, which: Document, collections: Iterable[str] = ("anchors", "nodes")) -> None:
        self._commit({"$inc": {"removals": 1}})  # tells readers to start again
        for name in collections:
            self._collection(name).delete_many({"crawl": self.name, **which})


def _documents(mark: Document, node: NodeDTO) -> list[Document]:
    """A node as one document with plain fields, or in pieces if it might not fit."""
    links = node.links
    size = len(node.url) + 8 * len(node.page) + 4 * len(node.text or "") + (48 * len(links.to) if links else 0)
    if size > _PIECE_BYTES or bytes(node.page).count(b"[") + bytes(node.page).count(b"{") > 90:  # or nest too deep
        return _pieces(mark | {"id": node.id}, msgspec.json.encode(node))
    document = {**mark, **msgspec.structs.asdict(node), "outcome": str(node.outcome)}
    document["page"] = msgspec.json.decode(node.page) if len(node.page) else None
    document["links"] = links and msgspec.structs.asdict(links)
    return [document]


def _node(document: Document, data: bytes | None) -> NodeDTO:
    if data:
        return msgspec.json.decode(data, type=NodeDTO)
    page = document.pop("page")
    node = msgspec.convert(document, NodeDTO)
    if page:
        node.page = msgspec.Raw(msgspec.json.encode(page))
    return node


def _pieces(mark: Document, data: bytes) -> list[Document]:
    starts = range(0, len(data), _PIECE_BYTES)
    return [
        mark | {"piece": number, "of": len(starts), "json": data[start : start + _PIECE_BYTES]}
        for number, start in enumerate(starts, 1)
    ]


def _joined(documents: Iterable[Document]) -> Iterator[tuple[Document, bytes | None]]:
    """Each whole document alone, and the last of each run of pieces with the JSON that they make up."""
    pieces = []
    for document in documents:
        if "piece" not in document:
            yield document, None
            continue
        pieces.append(document["json"])
        if document["piece"] == document["of"]:
            yield document, b"".join(pieces)
            pieces = []

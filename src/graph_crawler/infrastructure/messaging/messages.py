"""The messages. They are plain data in MessagePack, and are validated when read."""

from typing import Any

import msgspec
from msgspec import Struct

from graph_crawler.domain.dto.page_json import page_from_json, page_to_json, plain_page_json
from graph_crawler.domain.value_objects.links import Links
from graph_crawler.domain.value_objects.outcome import Outcome
from graph_crawler.domain.value_objects.page import Page, Visit
from graph_crawler.domain.value_objects.request import Reach
from graph_crawler.domain.value_objects.response import Failure, FetchResponse


class Part(Struct):
    """A class or function by name. A worker looks the name up among those it allows, and imports nothing."""

    name: str
    state: Any = None  # the attributes of an instance; None for the class or function itself
    functions: dict[str, str] = {}  # the attributes that hold a function, by its name


class Recipe(Struct):
    """How to fetch and scan for one crawl."""

    driver: str
    driver_config: dict[str, Any]
    plugins: list[Part] | None  # None if the crawl scans for itself
    tree_parser: Part | None = None
    hash_strategy: Part | None = None
    make_node: Part | None = None
    page_timeout: float = 30.0


class Order(Struct, array_like=True):
    """One request, with the node that it is for if the answer is to be scanned."""

    number: int
    url: str
    headers: dict[str, str]
    proxy: str | None
    timeout: float
    max_body_bytes: int
    reach: Reach
    is_page: bool
    local_storage: dict[str, str] | None
    node: tuple[str, int | None, bytes] | None  # URL, depth and page


class Batch(Struct):
    recipe: Recipe
    orders: list[Order]
    cookies: list[tuple[int, str]]  # each with the number of the change that made it


class Scan(Struct, array_like=True):
    outcome: Outcome
    page: bytes
    reason: str | None
    text: bytes | None
    links: Links | None


class Answer(Struct, array_like=True):
    number: int
    url: str
    status_code: int | None
    headers: dict[str, str]
    markup: Any  # bytes, or text from a driver that decodes; empty once scanned
    error: str | None
    failure: Failure | None
    warning: str | None
    elapsed: float | None
    rendered_from: str | None
    moved_to: str | None
    scan: Scan | None

    @classmethod
    def of(cls, number: int, response: FetchResponse, visit: Visit | None) -> "Answer":
        scan = (
            Scan(visit.outcome, pack_page(visit.page, response.url), visit.reason, visit.text, visit.links)
            if visit
            else None
        )
        markup = b"" if scan else response.markup
        facts = (
            response.error,
            response.failure,
            response.warning,
            response.elapsed,
            response.rendered_from,
            response.moved_to,
        )
        return cls(number, response.url, response.status_code, response.headers, markup, *facts, scan)

    def response(self) -> FetchResponse:
        html, body = (self.markup, b"") if isinstance(self.markup, str) else (None, self.markup)
        response = FetchResponse(
            self.url, html, self.status_code, self.headers, self.error, body=body, failure=self.failure
        )
        response.warning, response.elapsed = self.warning, self.elapsed
        response.rendered_from, response.moved_to = self.rendered_from, self.moved_to
        if scan := self.scan:
            response.scanned = Visit(
                scan.outcome, page_from_json(scan.page), scan.reason, self.status_code, scan.text, scan.links
            )
        return response


class Report(Struct, omit_defaults=True):
    """News of a batch. An empty one says that its worker is alive. Fields keep their names across versions."""

    batch: str
    worker: str
    answers: list[Answer] = []
    cookies: list[str] = []
    is_last: bool = False
    refusal: str | None = None  # why this worker cannot serve the crawl


def pack_page(page: Page, url: str) -> bytes:
    return plain_page_json(page) or page_to_json(page, url)


encode = msgspec.msgpack.encode
decode_batch = msgspec.msgpack.Decoder(Batch).decode
decode_report = msgspec.msgpack.Decoder(Report).decode

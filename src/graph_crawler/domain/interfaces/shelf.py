from typing import Protocol

Ticket = bytes | int


class IShelf(Protocol):
    """Holds a graph's bulky data. It only grows, so graphs may share one.

    A ticket that is `bytes` is the data itself, and is good on any shelf.
    """

    def put(self, data: bytes) -> Ticket: ...

    def get(self, ticket: Ticket) -> bytes: ...

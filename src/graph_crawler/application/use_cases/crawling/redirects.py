from collections.abc import Collection

from graph_crawler.application.use_cases.crawling.scheduler import Scheduler
from graph_crawler.application.use_cases.crawling.scope import Verdict
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.limits import MAX_REDIRECTS
from graph_crawler.domain.value_objects.links import row_targets
from graph_crawler.domain.value_objects.outcome import REDIRECT_LOOP, Outcome

_LOOP = Verdict(Outcome.FAILED, REDIRECT_LOOP)
_TOO_MANY = Verdict(Outcome.FAILED, f"it lies behind more than {MAX_REDIRECTS} redirects in a row")


class RedirectChains:
    """Ends chains that loop or never stop, and lets a chain that set a cookie come back once.

    Each hop is a node of its own, so a chain exists only as edges, found in any order.
    """

    def __init__(self, scheduler: Scheduler, publish: Publisher) -> None:
        self._scheduler = scheduler
        self._table = scheduler.graph.table
        self._publish = publish
        self.cookie_changes = 0
        self._next: dict[int, int] = {}
        self._hops: dict[int, int] = {}  # for nodes that only redirects lead to: the fewest in a row
        self._asked_at: dict[int, int] = {}  # `cookie_changes` when each redirect was requested
        self._revisited: set[int] = set()
        self._gates: set[int] = set()  # hops that a chain took to get its cookie

    def restore(self) -> None:
        """Work out the chains of a stored crawl."""
        table = self._table
        linked_to = set[int]()
        for index, outcome in enumerate(table.outcomes):
            if outcome is not Outcome.FETCHED and table.rows[index]:
                self._next[index] = row_targets(table.rows[index])[0]
        ends = set(self._next.values())
        for index, row in enumerate(table.rows if ends else ()):
            if index not in self._next:
                linked_to |= ends.intersection(row_targets(row))
        starts = {table.ids.get(url) for url in self._scheduler.graph.info.start_urls}
        self._hops = dict.fromkeys(ends - linked_to - starts, MAX_REDIRECTS + 1)
        for source in self._next.keys() - self._hops.keys():
            self._shorten(self._next[source], 1)

    def linked(self, targets: Collection[int]) -> None:
        """A page links to these, so a chain through one of them starts there."""
        if self._hops:
            for target in self._hops.keys() & targets:
                self._shorten(target, 0)

    def redirected(self, source: int, target: int, is_new: bool, asked_at: int) -> None:
        self._next[source] = target
        self._asked_at[source] = asked_at
        hops = self._hops.get(source, 0) + 1
        if is_new:
            self._hops[target] = hops
            return
        self._shorten(target, hops)
        if loop := self._loop_from(target, source):
            self._break(loop)
        elif target in self._gates:
            self._revisit(source)

    def limit(self, index: int) -> None:
        """Refuse a new node that too long a chain leads to."""
        if self._hops.get(index, 0) > MAX_REDIRECTS and self._table.outcomes[index] is Outcome.PENDING:
            self._scheduler.set_verdict(index, _TOO_MANY)

    def _shorten(self, index: int | None, hops: int) -> None:
        while index is not None and hops < self._hops.get(index, 0):
            self._hops[index] = hops
            if hops <= MAX_REDIRECTS and self._table.reasons[index] == _TOO_MANY.reason:
                self._scheduler.reopen(index)
            index, hops = self._next.get(index), hops + 1

    def _loop_from(self, first: int, last: int) -> list[int] | None:
        path = {first: None}
        at: int | None = first
        while at is not None and at != last:
            at = self._next.get(at)
            if at is None or at in path:
                return None
            path[at] = None
        return list(path)

    def _revisit(self, index: int) -> bool:
        """Ask again, once, if cookies have changed since."""
        if index in self._revisited or self._asked_at.get(index, -1) >= self.cookie_changes:
            return False
        self._revisited.add(index)
        del self._next[index]
        self._table.rows[index], self._table.statuses[index] = b"", 0
        self._scheduler.reopen(index)
        self._publish(EventType.REDIRECT_REVISITED, url=self._table.urls[index])
        return True

    def _break(self, loop: list[int]) -> None:
        if any(map(self._revisit, loop)):
            # Other pages may have been sent to the same gate, which leads back to only one of them.
            gates = {index for index in loop if index in self._next}
            self._gates |= gates
            for index in [index for index, target in self._next.items() if target in gates and index not in gates]:
                self._revisit(index)
            return
        for index in loop:
            self._scheduler.set_verdict(index, _LOOP)
        self._publish(EventType.REDIRECT_LOOP, urls=[self._table.urls[index] for index in loop])

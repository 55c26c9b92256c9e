from heapq import heappop, heappush
from math import inf
from time import monotonic

from graph_crawler.domain.value_objects.host import Host, Hosts

_ID_BITS = 32
_ID_MASK = (1 << _ID_BITS) - 1


class _Lane:
    """One host's waiting nodes."""

    __slots__ = ("active", "host", "is_resting", "next_turn", "queue")

    def __init__(self, host: Host) -> None:
        self.host = host
        self.queue: list[int] = []
        self.active = 0
        self.next_turn = -inf
        self.is_resting = False


class Frontier:
    """Waiting nodes, best first among the hosts that may be asked now. A slow host holds up no other.

    An entry is one int that sorts by priority, then depth, then order of discovery.
    """

    def __init__(self, hosts: Hosts) -> None:
        self._hosts = hosts
        self._lanes: dict[str, _Lane] = {}
        self._offers: list[tuple[int, str]] = []  # each host's best entry; stale ones are skipped
        self._resting: list[tuple[float, str]] = []
        self._size = 0

    def __len__(self) -> int:
        return self._size

    @property
    def wakes_at(self) -> float | None:
        """When the first resting host may be asked again."""
        return self._resting[0][0] if self._resting else None

    def push(self, index: int, authority: str, depth: int, priority: int) -> None:
        lane = self._lanes.get(authority)
        if lane is None:
            lane = self._lanes[authority] = _Lane(self._hosts[authority])
        entry = (((-priority << _ID_BITS) + depth) << _ID_BITS) + index
        heappush(lane.queue, entry)
        self._size += 1
        if lane.queue[0] == entry:
            self._offer(lane, authority)

    def pop(self) -> tuple[int, str] | None:
        """The next node and its host, whose slot stays taken until `release`."""
        now = monotonic()
        while self._resting and self._resting[0][0] <= now:
            authority = heappop(self._resting)[1]
            self._lanes[authority].is_resting = False
            self._offer(self._lanes[authority], authority)
        while self._offers:
            entry, authority = heappop(self._offers)
            lane = self._lanes[authority]
            if not self._is_open(lane) or lane.queue[0] != entry:
                continue
            if (ready_at := max(lane.host.paused_until, lane.next_turn)) > now:
                lane.is_resting = True
                heappush(self._resting, (ready_at, authority))
                continue
            heappop(lane.queue)
            self._size -= 1
            lane.active += 1
            lane.next_turn = now + lane.host.gap
            self._offer(lane, authority)
            return entry & _ID_MASK, authority
        return None

    def release(self, authority: str) -> None:
        lane = self._lanes[authority]
        lane.active -= 1
        if lane.active == lane.host.limit - 1:
            self._offer(lane, authority)

    def _offer(self, lane: _Lane, authority: str) -> None:
        if self._is_open(lane):
            heappush(self._offers, (lane.queue[0], authority))

    @staticmethod
    def _is_open(lane: _Lane) -> bool:
        return bool(lane.queue) and lane.active < lane.host.limit and not lane.is_resting

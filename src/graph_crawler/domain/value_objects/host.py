from dataclasses import dataclass
from math import inf


@dataclass(slots=True)
class Host:
    """How fast one host may be asked. The scheduler and the middleware share it; times are monotonic."""

    limit: int = 6  # requests at once
    delay: float = 0.0  # the larger of the user's delay and Crawl-delay
    slowdown: float = 0.0  # the gap that its 429s and 503s have earned
    paused_until: float = -inf
    last_sent: float = -inf

    @property
    def gap(self) -> float:
        return self.delay if self.delay > self.slowdown else self.slowdown

    @property
    def ready_at(self) -> float:
        return max(self.paused_until, self.last_sent + self.gap)

    def pause_until(self, moment: float) -> None:
        self.paused_until = max(self.paused_until, moment)


class Hosts(dict[str, Host]):
    """Each host of a crawl by its `host:port`, made when first asked for."""

    def __init__(self, limit: int = 6, delay: float = 0.0) -> None:
        self.limit = limit
        self.delay = delay

    def __missing__(self, authority: str) -> Host:
        host = self[authority] = Host(self.limit, self.delay)
        return host

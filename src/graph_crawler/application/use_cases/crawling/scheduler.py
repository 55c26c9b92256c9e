from collections import deque
from collections.abc import Iterable, Sequence

from graph_crawler.application.use_cases.crawling.frontier import Frontier
from graph_crawler.application.use_cases.crawling.link_checks import LinkChecks
from graph_crawler.application.use_cases.crawling.scope import Scope, Verdict
from graph_crawler.application.use_cases.crawling.url_policy import URLPolicy
from graph_crawler.domain import urls
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.entities.node_table import NO_DEPTH
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.interfaces.filter import IFilter
from graph_crawler.domain.limits import MAX_URL_LENGTH
from graph_crawler.domain.value_objects.host import Hosts
from graph_crawler.domain.value_objects.links import row_targets
from graph_crawler.domain.value_objects.outcome import NOT_WANTED, Outcome
from graph_crawler.domain.value_objects.url_rule import URLRule

WANTED = Verdict(Outcome.PENDING)
_TOO_LONG = Verdict(Outcome.FAILED, f"its URL is longer than the limit of {MAX_URL_LENGTH:,} characters")
_LOGS_OUT = Verdict(
    Outcome.EXCLUDED, "it looks as if it would log you out; a rule with should_scan=True overrules that"
)
_REFUSAL_EVENTS = {
    Outcome.EXTERNAL: EventType.URL_EXTERNAL,
    Outcome.EXCLUDED: EventType.URL_EXCLUDED,
    Outcome.TRAP: EventType.TRAP_DETECTED,
    Outcome.TOO_DEEP: EventType.URL_TOO_DEEP,
    Outcome.FAILED: EventType.NODE_FAILED,
}


class Scheduler:
    """Decides whether and when each URL is fetched, and keeps every depth the shortest known.

    The graph's URL index is its duplicate filter, and the graph's pending nodes are its queue.
    """

    def __init__(
        self,
        url_rules: Sequence[URLRule] | None = None,
        max_depth: int | None = None,
        *,
        filters: Sequence[IFilter] = (),
    ) -> None:
        self.policy = URLPolicy(url_rules or (), filters)
        self._max_depth = max_depth
        self.begin(Graph(), None, Hosts(), Publisher())

    def begin(self, graph: Graph, scope: Scope | None, hosts: Hosts, publish: Publisher) -> None:
        """Start afresh, on this graph."""
        self.graph = graph
        self.frontier = Frontier(hosts)
        self.checks = LinkChecks(graph)
        self.is_checking = False
        self._hosts = hosts
        self._table = graph.table
        self._scope = scope
        self._publish = publish
        self._taken: dict[int, str] = {}
        self.unwelcomed: set[int] = set()  # new nodes on which the user's code has yet to have its say

    def add_url(self, url: str, depth: int = 0) -> bool:
        """Add a URL by hand. Tells whether it is new and will be fetched."""
        known = len(self._table)
        if (normal := urls.normalize(url)) is None:
            return False
        (index,) = self._table.intern([normal])
        self.lower([index], depth, known)
        if index < known:
            return False
        self.classify(index)
        return self.enqueue(index)

    def get_next_url(self) -> tuple[str, int] | None:
        if (index := self.take()) is None:
            return None
        self.release(index)
        return self._table.urls[index], self._table.depths[index]

    def is_empty(self) -> bool:
        return not self.frontier

    def take(self) -> int | None:
        """The next node to fetch, if a host is ready for one. Give it back with `release`."""
        if (entry := self.frontier.pop()) is None:
            return None
        self._taken[entry[0]] = entry[1]
        return entry[0]

    def release(self, index: int) -> None:
        """Its request is over, so its host has a slot free."""
        self.frontier.release(self._taken.pop(index))

    def classify(self, index: int, anchor_text: str = "") -> None:
        """Judge an unfetched node by scope, rules, filters and traps."""
        table = self._table
        url, depth = table.urls[index], table.depths[index]
        rule = self.policy.rule_for(url)
        verdict = None
        if self._scope:
            internal = table.internal[index] = self._scope.is_internal(url)
            verdict = None if internal and index in self.checks.nodes else self._scope.refusal(url, depth, internal)
        verdict = verdict or (_TOO_LONG if len(url) > MAX_URL_LENGTH else self.policy.refusal(url, rule, not depth))
        if not verdict and depth and self.policy.logs_out(url, anchor_text, rule):
            verdict, page = _LOGS_OUT, table.page(index)
            page.should_scan = False  # a resume would not know the link's text
            self.graph.put_page(index, page)
        if rule and (rule.priority or rule.should_follow_links is False):
            page = table.page(index)
            page.priority, page.can_create_edges = rule.priority, rule.should_follow_links is not False
            self.graph.put_page(index, page)
        self.set_verdict(index, verdict or WANTED)

    def enqueue(self, index: int) -> bool:
        """Queue a classified node, unless it was refused or lies too deep."""
        if index in self.unwelcomed:
            return False
        table = self._table
        url, depth = table.urls[index], table.depths[index]
        if table.outcomes[index] is Outcome.PENDING:
            if index in self.checks.nodes:
                if self.is_checking:
                    self.frontier.push(index, urls.authority_of(url), 0, 0)
                return self.is_checking
            if self._max_depth is None or depth <= self._max_depth or depth == NO_DEPTH:
                priority = table.page(index).priority if table.has_page(index) else 0
                self.frontier.push(index, urls.authority_of(url), depth, priority)
                self._publish(EventType.URL_QUEUED, url=url, priority=priority)
                return True
            reason = f"it is more than max_depth={self._max_depth} links from the start"
            self.set_verdict(index, Verdict(Outcome.TOO_DEEP, reason))
        if event := _REFUSAL_EVENTS.get(table.outcomes[index]):
            self._publish(event, url=url, reason=table.reasons[index])
        return False

    def begin_checks(self, outside_too: bool) -> None:
        """Queue assets and outside links in place of any pages that are left."""
        self.frontier, self.is_checking = Frontier(self._hosts), True
        for index in self.checks.due(outside_too):
            self.frontier.push(index, urls.authority_of(self._table.urls[index]), 0, 0)

    def reopen(self, index: int) -> None:
        self.set_verdict(index, WANTED)
        self.enqueue(index)

    def reconsider(self, index: int) -> None:
        """Judge a node again, as its depth or the options have changed. A plugin's word stands."""
        page = self._table.page(index)
        if page.fetched_at and self._table.outcomes[index] is Outcome.EXTERNAL:  # checked, and its reason says how
            reason = self._table.reasons[index]
            self.classify(index)
            if self._table.outcomes[index] is Outcome.EXTERNAL:
                self._table.set_reason(index, reason)
            else:
                self.checks.mark(index, False)
        elif (said := page.should_scan) is None:
            self.classify(index)
        elif said:
            self.set_verdict(index, WANTED)
        self.enqueue(index)

    def set_verdict(self, index: int, verdict: Verdict) -> None:
        self._table.outcomes[index] = verdict.outcome
        self._table.set_reason(index, verdict.reason)
        self.graph.touch(index)

    def lower(self, targets: Iterable[int], depth: int, known: int) -> None:
        """There is a path of this length to `targets`. Nodes from `known` on are new, and not judged yet."""
        table = self._table
        depths = table.depths
        queue = deque([(target, depth) for target in targets if depths[target] > depth])
        while queue:
            index, depth = queue.popleft()
            if depths[index] <= depth:
                continue
            depths[index] = depth
            if index >= known:
                continue
            self.graph.touch(index)
            self._publish(EventType.DEPTH_LOWERED, url=table.urls[index], depth=depth)
            outcome = table.outcomes[index]
            if outcome is Outcome.FETCHED:
                queue.extend((target, depth + 1) for target in self._leads_to(index) if depths[target] > depth + 1)
            elif outcome in (Outcome.REDIRECT, Outcome.FAILED):
                queue.extendleft((target, depth) for target in self._leads_to(index))
            elif outcome is Outcome.TOO_DEEP and depth <= (self._max_depth or 0):
                self.reopen(index)
            elif depth == 0 and outcome in NOT_WANTED and index not in self.unwelcomed:
                self.reconsider(index)

    def _leads_to(self, index: int) -> Iterable[int]:
        targets = [] if self._table.is_sitemap(index) else row_targets(self._table.rows[index])
        if not self._table.may_have(index, "unlinked"):
            return targets
        return [*targets, *self._table.intern(self._table.page(index).unlinked)]

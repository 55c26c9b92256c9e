from collections.abc import Iterable, Mapping, Sequence

from graph_crawler.application.use_cases.crawling.link_processor import LinkProcessor
from graph_crawler.application.use_cases.crawling.node_creator import NodeCreator
from graph_crawler.application.use_cases.crawling.redirects import RedirectChains
from graph_crawler.application.use_cases.crawling.scheduler import Scheduler
from graph_crawler.application.use_cases.crawling.scope import Scope, Verdict
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.value_objects.links import Links, Tag
from graph_crawler.domain.value_objects.outcome import ASKED_FOR, Outcome
from graph_crawler.domain.value_objects.page import Visit


class Committer:
    """The one writer of a crawl's graph. A visit and the nodes it discovers go in with no await between."""

    def __init__(
        self, scheduler: Scheduler, scope: Scope, links: LinkProcessor, creator: NodeCreator | None, publish: Publisher
    ) -> None:
        self._scheduler = scheduler
        self._graph = scheduler.graph
        self._scope = scope
        self._links = links
        self._creator = creator
        self._publish = publish
        self.chains = RedirectChains(scheduler, publish)

    async def seed(self, urls: Sequence[str], depth: int | None) -> None:
        known = len(self._graph)
        targets = self._graph.table.intern(urls)
        if depth is not None:
            self._scheduler.lower(targets, depth, known)
        await self._admit(self._classify_from(known))

    async def restore(self) -> None:
        """Queue what a stored crawl left undone, judged by today's options."""
        table = self._graph.table
        for index, outcome in enumerate(table.outcomes):
            if outcome is Outcome.FETCHED and table.depths[index] == 0:
                self._land(index)
        unwelcomed = set(self._graph.info.unwelcomed)
        for index, outcome in enumerate(table.outcomes):
            is_open = outcome not in ASKED_FOR or (outcome is Outcome.FAILED and table.page(index).was_unreachable)
            if is_open and index not in unwelcomed:
                self._scheduler.reconsider(index)
        self.chains.restore()
        await self._admit(sorted(unwelcomed))

    async def commit(self, index: int, visit: Visit, asked_at: int) -> None:
        """`asked_at` is `chains.cookie_changes` at the time of the request."""
        table = self._graph.table
        known = len(table)
        earlier_errors = table.page(index).plugin_errors if visit.page.plugin_errors else {}
        table.outcomes[index] = visit.outcome
        table.statuses[index] = visit.status_code or 0
        table.set_reason(index, visit.reason)
        table.set_text(index, visit.text)
        self._graph.put_page(index, visit.page)
        self.chains.cookie_changes += visit.set_cookie
        if visit.redirect_to:
            links = Links({visit.redirect_to: ""}, {visit.redirect_to: Tag.REDIRECT})
            (target,) = self._links.record(index, links, distance=0) or [index]
            self.chains.redirected(index, target, target >= known, asked_at)
        else:
            self._land(index)
            if visit.links:
                self.chains.linked(self._links.record(index, visit.links))
        new = self._classify_from(known, visit.links)
        self._links.make_edges(index)
        if self._publish.wanted:
            self._announce(index, visit, earlier_errors)
        if new:
            await self._admit(new)
        self._links.announce(index)

    async def commit_sitemap(self, url: str, visit: Visit, dates: Mapping[str, str | None]) -> None:
        """Its edges give no depth. What it lists gets its `lastmod`, whether it has been fetched or not."""
        graph, table = self._graph, self._graph.table
        known = len(table)
        (index,) = table.intern([url])
        if not table.is_scanned(index) and (visit.links or table.outcomes[index] is not Outcome.REDIRECT):
            table.internal[index] = self._scope.is_internal(url)
            table.statuses[index] = visit.status_code or 0
            graph.put_page(index, visit.page)
            self._scheduler.set_verdict(index, Verdict(visit.outcome, visit.reason))
            table.set_links(index, visit.links or Links())
        for target, lastmod in zip(table.intern(dates), dates.values(), strict=True):
            if lastmod:
                page = table.page(target)
                page.metadata["lastmod"] = max(lastmod, page.metadata.get("lastmod", ""))
                graph.put_page(target, page)
        await self._admit(self._classify_from(max(known, index + 1)))

    def _land(self, index: int) -> None:
        table = self._graph.table
        if self._scope.awaits_landing and table.outcomes[index] is Outcome.FETCHED and table.depths[index] == 0:
            if self._scope.land(table.urls[index]):
                self._publish(EventType.SCOPE_EXTENDED, url=table.urls[index])
            for hop in range(index + 1):  # nothing but the start's own redirects came before
                table.internal[hop] = self._scope.is_internal(table.urls[hop])
                self._graph.touch(hop)

    def _classify_from(self, known: int, links: Links | None = None) -> range:
        new = range(known, len(self._graph))
        for index in new:
            self._scheduler.classify(index, links.anchors.get(self._graph.table.urls[index], "") if links else "")
        if len(new) == 1:
            self.chains.limit(known)
        return new

    async def _admit(self, new: Iterable[int]) -> None:
        table = self._graph.table
        if self._creator:
            self._scheduler.unwelcomed.update(new)
        for index in new:
            if self._creator:
                await self._creator.create(index)
                self._scheduler.unwelcomed.remove(index)
            if EventType.NODE_CREATED in self._publish.wanted:
                self._publish(EventType.NODE_CREATED, url=table.urls[index], depth=table.depth(index))
            self._scheduler.enqueue(index)

    def _announce(self, index: int, visit: Visit, earlier_errors: dict[str, str]) -> None:
        publish, url = self._publish, self._graph.table.urls[index]
        about = {"url": url, "depth": self._graph.table.depth(index), "status_code": visit.status_code}
        for name, error in visit.page.plugin_errors.items() - earlier_errors.items():
            publish(EventType.PLUGIN_FAILED, url=url, plugin=name, error=error)
        if visit.unchanged:
            publish(EventType.NODE_UNCHANGED, **about)
        if visit.text is not None:
            links = len(visit.links.anchors) if visit.links else 0
            publish(EventType.NODE_SCANNED, **about, title=visit.page.metadata.get("title"), links=links)
        elif visit.outcome is Outcome.FETCHED:
            publish(EventType.NODE_FETCHED, **about, reason=visit.reason)
        elif visit.outcome is Outcome.REDIRECT:
            publish(EventType.REDIRECT_FOUND, **about, target=visit.redirect_to)
        elif visit.outcome is Outcome.FAILED:
            publish(EventType.NODE_FAILED, url=url, reason=visit.reason)
        elif visit.outcome is Outcome.EXCLUDED:
            publish(EventType.URL_EXCLUDED, url=url, reason=visit.reason)

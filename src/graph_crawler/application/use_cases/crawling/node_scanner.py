from __future__ import annotations

from asyncio import Queue
from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING

from graph_crawler.application.use_cases.crawling.job import Job
from graph_crawler.application.use_cases.crawling.plugin_manager import NodePluginManager
from graph_crawler.domain.built_in import is_built_in
from graph_crawler.domain.dto.values import detached
from graph_crawler.domain.entities.change_strategies import hash_text
from graph_crawler.domain.entities.node_mapping import SHARED_FIELDS, extra_fields, set_extra_fields
from graph_crawler.domain.errors import PageRejected, describe
from graph_crawler.domain.interfaces.parsing import IHashStrategy, ITreeParser
from graph_crawler.domain.interfaces.plugin import NodePluginContext, NodePluginType
from graph_crawler.domain.lazy import default
from graph_crawler.domain.value_objects.links import Links
from graph_crawler.domain.value_objects.outcome import SHELL, Outcome
from graph_crawler.domain.value_objects.page import Page, Visit, encode_text
from graph_crawler.domain.value_objects.response import FetchResponse

if TYPE_CHECKING:
    from graph_crawler.domain.entities.node import Node


_SHELL_BYTES = 400  # of text; a page with more is not looked at
_SLICE_SECONDS = 0.02  # the longest that scans keep the event loop from its other work


class NodeScanner:
    """Runs the plugins over one page, and keeps only the small record of what they found."""

    def __init__(
        self,
        plugins: NodePluginManager,
        tree_parser: ITreeParser | None = None,
        hash_strategy: IHashStrategy | None = None,
        make_node: Callable[..., Node] | None = None,
        concurrency: int = 1,
    ) -> None:
        self.plugins = plugins
        self.backlog = 0
        self.slots = concurrency if plugins.may_wait else 1
        self.tree_parser = tree_parser
        self.hash_strategy = hash_strategy
        self.make_node = make_node

    @property
    def has_own_code(self) -> bool:
        """Whether anything here is the user's."""
        parts = [*self.plugins.plugins, self.tree_parser, self.hash_strategy]
        is_own = any(part and not is_built_in(type(part)) for part in parts)
        return is_own or self.make_node is not None

    async def scan_next(self, fetched: Queue[Job]) -> list[Job]:
        jobs = [await fetched.get()]
        deadline = monotonic() + _SLICE_SECONDS
        while True:
            await self.finish(jobs[-1])
            if self.slots > 1 or fetched.empty() or monotonic() > deadline:
                return jobs
            jobs.append(fetched.get_nowait())

    async def finish(self, job: Job) -> None:
        """Turn a job's response, if it has one, into its visit."""
        if response := job.response:
            try:
                visit = await self.scan(job, response)
                visit.reason = visit.reason or response.warning
            except PageRejected as rejection:
                visit = Visit(Outcome.FAILED, job.page, str(rejection), response.status_code)
            visit.set_cookie = "set-cookie" in response.headers
            job.visit, job.response = visit, None

    async def scan(self, job: Job, response: FetchResponse) -> Visit:
        """Raises PageRejected for a page that is past a limit."""
        page = job.page
        context = NodePluginContext(
            None,
            job.url,
            job.depth,
            response=response,
            parser=self.tree_parser,
            metadata=page.metadata,
            user_data=page.user_data,
            can_create_edges=page.can_create_edges,
            priority=page.priority,
            make_node=lambda context: self._node_for(job, context),
        )
        try:
            return await self._scan(job, context, response.status_code)
        finally:
            context.html = None  # a plugin may keep the context

    async def _scan(self, job: Job, context: NodePluginContext, status: int | None) -> Visit:
        page, plugins = job.page, self.plugins
        if plugins.hooks[NodePluginType.ON_BEFORE_SCAN]:
            await plugins.execute(NodePluginType.ON_BEFORE_SCAN, context)
            if not context.should_scan:
                _keep_results(context, page)
                return Visit(Outcome.FETCHED, page, "a plugin chose not to scan it", status)
        await plugins.execute(NodePluginType.ON_HTML_PARSED, context)
        if job.node or self.make_node or context.made_node:
            _guarded(context, "node", lambda: _update_node(context))
        if plugins.hooks[NodePluginType.ON_AFTER_SCAN]:
            await plugins.execute(NodePluginType.ON_AFTER_SCAN, context)
            _adopt_edits(context)
        text = encode_text(str(context.text or ""))
        page.content_hash = hash_text(text)
        if strategy := self.hash_strategy:
            _guarded(context, "hash_strategy", lambda: _hash_with(strategy, context, page))
        _keep_results(context, page)
        if not page.can_create_edges:
            return Visit(Outcome.FETCHED, page, "a rule or plugin chose not to follow its links", status, text)
        is_shell = len(text) < _SHELL_BYTES and context.response and context.document.is_shell()
        return Visit(Outcome.FETCHED, page, SHELL if is_shell else None, status, text, _chosen_links(context))

    def _node_for(self, job: Job, context: NodePluginContext) -> Node:
        node = job.node
        if node is None:
            make = self.make_node or default("node_class")
            node = make(url=job.url, depth=job.depth, plugin_manager=None)
            set_extra_fields(node, job.page.extra)
        vars(node).update({name: getattr(job.page, name) for name in SHARED_FIELDS})
        node.metadata, node.user_data = context.metadata, context.user_data
        node.status_code = context.response.status_code if context.response else None
        node.text = context.text
        context.lent = (node.metadata, node.user_data, node.stored_text)
        return node


def _guarded(context: NodePluginContext, name: str, step: Callable[[], None]) -> None:
    """The user's other code is treated as a plugin is."""
    try:
        step()
    except PageRejected:
        raise
    except Exception as error:
        context.errors[name] = describe(error)


def _update_node(context: NodePluginContext) -> None:
    node = context.node
    _adopt_edits(context)
    context.lent = (context.metadata, context.user_data, context.text)
    node._update_from_context(context)
    _adopt_edits(context)


def _adopt_edits(context: NodePluginContext) -> None:
    """What was assigned to the node counts as if it had been assigned to the context."""
    if node := context.made_node:
        now = (node.metadata, node.user_data, node.stored_text)
        for name, kind, was, value in zip(
            ("metadata", "user_data", "text"), (dict, dict, str), context.lent, now, strict=True
        ):
            if value is not was and isinstance(value, kind):
                setattr(context, name, value)
        context.lent = now


def _hash_with(strategy: IHashStrategy, context: NodePluginContext, page: Page) -> None:
    node = context.node
    node.metadata, node.user_data, node.text = context.metadata, context.user_data, context.text
    page.content_hash = str(strategy.compute_hash(node))


def _keep_results(context: NodePluginContext, page: Page) -> None:
    _adopt_edits(context)
    page.metadata, page.user_data = context.metadata, context.user_data
    page.can_create_edges = bool(context.can_create_edges)
    page.fragments, page.ids, page.unusable_hrefs = context.fragments, context.ids, context.unusable_hrefs
    page.plugin_errors |= context.errors
    if node := context.made_node:
        page.can_create_edges &= bool(node.can_create_edges)
        page.extra = extra_fields(node, "node_class")
    if context.built_tree:
        context.metadata = page.metadata = detached(page.metadata)
        context.user_data = page.user_data = detached(page.user_data)


def _chosen_links(context: NodePluginContext) -> Links:
    """The page's links, as plugins left `extracted_links`. They may have added relative ones."""
    found = context.links
    if context.extracted_links == list(found.anchors):
        return found
    chosen = Links()
    for href in context.extracted_links or ():
        if isinstance(href, str) and (url := href if href in found.anchors else context.document.resolve(href)):
            chosen.add(str(url), found.anchors.get(url, ""), found.tags.get(url, 0))
    return chosen

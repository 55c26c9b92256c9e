from datetime import UTC, datetime

from graph_crawler.application.use_cases.crawling.answers import note_fetch, read_answer
from graph_crawler.application.use_cases.crawling.fetcher import Fetcher
from graph_crawler.application.use_cases.crawling.job import Job
from graph_crawler.application.use_cases.crawling.mount import Mount
from graph_crawler.application.use_cases.crawling.recrawl import Recrawl
from graph_crawler.domain import urls
from graph_crawler.domain.limits import MAX_REDIRECTS
from graph_crawler.domain.value_objects.outcome import Outcome
from graph_crawler.domain.value_objects.page import Page, Visit
from graph_crawler.domain.value_objects.response import (
    Failure,
    content_length,
)

_NOT_MODIFIED = 304
_CHECKED_BYTES = 16 * 1024  # enough to know a bot filter by


class Visitor:
    """Fetches one node, and makes of the answer all that needs no scan. It changes nothing in the graph."""

    def __init__(self, fetcher: Fetcher, mount: Mount | None, recrawl: Recrawl | None) -> None:
        self._fetcher = fetcher
        self._mount = mount
        self._recrawl = recrawl

    async def settle_mount(self, start_urls: list[str]) -> None:
        """Asks where a staging site's root leads. A resumed crawl must ask again, as its nodes do not tell."""
        if (mount := self._mount) and mount.may_lie_deeper and start_urls == [mount.public]:
            response = await self._fetcher.fetch(mount.source)
            answer = read_answer(Page(), mount.source, response)
            if answer and answer.redirect_to:
                mount.follow_root_to(answer.redirect_to)

    async def fetch(self, job: Job) -> None:
        url = job.url
        if job.is_outside:
            job.visit = await self._check_outside(job.page, url)
            return
        if self._mount:
            if meant := self._mount.meant_by(url):
                job.visit = Visit(Outcome.REDIRECT, job.page, "it is another spelling of base_url", redirect_to=meant)
                return
            url = self._mount.to_source(url)
        if job.page.check_only:
            job.visit = await self._check(job.page, url)
        else:
            await self._fetch_page(job, url)
        if self._mount and job.visit and job.visit.redirect_to:
            job.visit.redirect_to = self._mount.to_public(job.visit.redirect_to)

    async def _fetch_page(self, job: Job, url: str) -> None:
        earlier = self._recrawl and self._recrawl.earlier_version(job)
        response = await self._fetcher.fetch(url, None, earlier.validators if earlier else None, job=job)
        if with_session := response.location and urls.with_session_id(url, response.location):
            response = await self._fetcher.fetch(with_session, job=job)
            response.url = url
        if earlier and response.status_code == _NOT_MODIFIED:
            job.visit = earlier.repeat(response)
            note_fetch(job.visit.page, response)
        else:
            job.visit = response.scanned or read_answer(job.page, url, response)
        if job.visit is None:
            job.response = response
        else:
            job.visit.set_cookie = "set-cookie" in response.headers

    async def _check(self, page: Page, url: str) -> Visit:
        """By GET, since many servers answer HEAD wrongly."""
        response = await self._fetcher.fetch(url, _CHECKED_BYTES)
        visit = read_answer(page, url, response) or Visit(Outcome.FETCHED, page, None, response.status_code)
        page.size = content_length(response.headers)
        if response.failure in (Failure.TLS, Failure.PROXY):  # a visitor may well get through
            page.was_unreachable = False
        return visit

    async def _check_outside(self, page: Page, url: str) -> Visit:
        """The node stays external, and takes the status at the end of its redirects."""
        for _ in range(MAX_REDIRECTS + 1):
            visit = await self._check(page, url)
            if not visit.redirect_to:
                is_plain = visit.outcome is Outcome.FETCHED and (visit.status_code or 200) < 300
                page.fetched_at = datetime.now(UTC)
                reason = "it is on another site, and answers" if is_plain else visit.reason
                return Visit(Outcome.EXTERNAL, page, reason, visit.status_code)
            url = visit.redirect_to
        return Visit(Outcome.EXTERNAL, page, "its redirects do not end", visit.status_code)

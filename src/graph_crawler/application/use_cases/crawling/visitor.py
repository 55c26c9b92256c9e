from datetime import UTC, datetime

from graph_crawler.application.use_cases.crawling.challenges import challenge_reason
from graph_crawler.application.use_cases.crawling.fetcher import Fetcher
from graph_crawler.application.use_cases.crawling.job import Job
from graph_crawler.application.use_cases.crawling.mount import Mount
from graph_crawler.application.use_cases.crawling.recrawl import Recrawl
from graph_crawler.domain import urls
from graph_crawler.domain.limits import MAX_REDIRECTS
from graph_crawler.domain.value_objects.content_type import ContentType, media_type_of
from graph_crawler.domain.value_objects.outcome import Outcome
from graph_crawler.domain.value_objects.page import Page, Visit
from graph_crawler.domain.value_objects.response import (
    HOST_FAILURES,
    REDIRECT_STATUSES,
    Failure,
    FetchResponse,
    content_length,
)

_NEVER_SENT = {Failure.ROBOTS: Outcome.ROBOTS, Failure.PRIVATE: Outcome.EXCLUDED, Failure.REFUSED: Outcome.EXCLUDED}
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
            _note_fetch(job.visit.page, response)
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


def read_answer(page: Page, source_url: str, response: FetchResponse) -> Visit | None:
    """What an answer makes of a node, or None if it is a page that must be scanned first."""
    status = response.status_code
    if response.failure in _NEVER_SENT:
        return Visit(_NEVER_SENT[response.failure], page, response.error)
    _note_fetch(page, response)
    page.was_unreachable = response.failure in HOST_FAILURES
    if response.failure:
        return Visit(Outcome.FAILED, page, response.error or response.failure, status)
    _note_headers(page, response)
    if status in REDIRECT_STATUSES:
        return _redirect(page, source_url, response.location, status)
    if response.url != source_url and urls.normalize(response.url) not in (source_url, None):
        return _redirect(page, source_url, response.url, None)  # the driver followed it itself
    if response.moved_to:
        target = urls.normalize(response.moved_to, keep_route=True)
        return Visit(Outcome.REDIRECT, page, "one of its scripts redirects", status, redirect_to=target)
    if challenge := challenge_reason(response):
        return Visit(Outcome.FAILED, page, challenge, status)
    if not response.ok:
        return Visit(Outcome.FETCHED, page, f"it answered {status}{_phrase(status)}", status)
    if response.content_type is not ContentType.HTML:
        return Visit(Outcome.FETCHED, page, f"it is {page.content_type or 'of unknown type'}, not HTML", status)
    return None


def _redirect(page: Page, source_url: str, location: str | None, status: int | None) -> Visit:
    if location is None:
        return Visit(Outcome.FAILED, page, "it redirects, but has no Location header", status)
    target = urls.resolve(source_url, location)
    if target is None:
        reason = f"it redirects to {urls.without_credentials(location)!r:.200}, which is not a web address"
        return Visit(Outcome.FAILED, page, reason, status)
    return Visit(Outcome.REDIRECT, page, None, status, redirect_to=target)


def _phrase(status: int | None) -> str:
    from http import HTTPStatus

    return next((f" {known.phrase}" for known in HTTPStatus if known == status), "")


def _note_fetch(page: Page, response: FetchResponse) -> None:
    page.fetched_at = datetime.now(UTC)
    page.response_time = response.elapsed and round(response.elapsed, 6)


def _note_headers(page: Page, response: FetchResponse) -> None:
    headers = response.headers
    page.content_type = media_type_of(response.type_header) or None
    page.etag = headers.get("etag")
    page.last_modified = headers.get("last-modified")
    page.size = len(response.markup) or content_length(headers)

"""What a response makes of its node."""

from datetime import UTC, datetime

from graph_crawler.application.use_cases.crawling.challenges import challenge_reason
from graph_crawler.domain import urls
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


def read_answer(page: Page, source_url: str, response: FetchResponse) -> Visit | None:
    """What an answer makes of a node, or None if it is a page that must be scanned first."""
    status = response.status_code
    if response.failure in _NEVER_SENT:
        return Visit(_NEVER_SENT[response.failure], page, response.error)
    note_fetch(page, response)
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


def note_fetch(page: Page, response: FetchResponse) -> None:
    page.fetched_at = datetime.now(UTC)
    page.response_time = response.elapsed and round(response.elapsed, 6)


def _note_headers(page: Page, response: FetchResponse) -> None:
    headers = response.headers
    page.content_type = media_type_of(response.type_header) or None
    page.etag = headers.get("etag")
    page.last_modified = headers.get("last-modified")
    page.size = len(response.markup) or content_length(headers)

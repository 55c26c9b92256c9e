from enum import StrEnum


class Outcome(StrEnum):
    """What became of a URL."""

    FETCHED = "fetched"  # any final answer, a 404 too
    REDIRECT = "redirect"
    FAILED = "failed"  # no usable answer
    PENDING = "pending"
    EXTERNAL = "external"
    EXCLUDED = "excluded"
    ROBOTS = "robots"
    TOO_DEEP = "too_deep"
    TRAP = "trap"


class StopReason(StrEnum):
    """Why a crawl ended."""

    COMPLETE = "complete"
    MAX_PAGES = "max_pages"
    TIMEOUT = "timeout"
    STOPPED = "stopped"
    INTERRUPTED = "interrupted"


NOT_WANTED = frozenset({Outcome.EXTERNAL, Outcome.EXCLUDED, Outcome.TRAP})
GONE = (404, 410)
NOT_FOR_US = (401, 429)  # a login or a rate limit says nothing of the link
ASKED_FOR = frozenset({Outcome.FETCHED, Outcome.REDIRECT, Outcome.FAILED})


def has_failed(outcome: Outcome, status: int) -> bool:
    """Another site's refusal, such as a 403, says nothing of the link."""
    return status in GONE if outcome is Outcome.EXTERNAL else outcome is Outcome.FAILED or status >= 400


# Reasons that an analysis must recognise.
REDIRECT_LOOP = "it is part of a redirect loop"
SHELL = 'it looks like an empty shell that scripts fill: crawl it with driver="auto"'

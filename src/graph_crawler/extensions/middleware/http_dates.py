from datetime import UTC


def parse_http_date(value: str | None) -> float | None:
    """Seconds since the epoch, or None for nonsense."""
    from email.utils import parsedate_to_datetime

    try:
        moment = parsedate_to_datetime(value or "")
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None

from enum import StrEnum


class NodeLifecycle(StrEnum):
    URL_STAGE = "url_stage"  # only the URL is known
    HTML_STAGE = "html_stage"  # its HTML has been scanned, and dropped

"""libcurl's error codes, in words that say what to do."""

import pycurl

from graph_crawler.domain import urls
from graph_crawler.domain.value_objects.request import Request
from graph_crawler.domain.value_objects.response import Failure

# libcurl gives these for sloppy headers that browsers accept.
STRICTNESS_ERRORS = frozenset(
    {pycurl.E_FTP_WEIRD_SERVER_REPLY, pycurl.E_BAD_CONTENT_ENCODING, pycurl.E_UNSUPPORTED_PROTOCOL}
)
TOO_LARGE = 100

_PROXY_HANDSHAKE = 97
_NOT_RETRIED = {pycurl.E_URL_MALFORMAT, pycurl.E_BAD_FUNCTION_ARGUMENT}


def explain(
    code: int, message: str, url: str, request: Request, by_proxy: bool, never_connected: bool
) -> tuple[Failure, str]:
    authority = urls.authority_of(url)
    is_timeout = code == pycurl.E_OPERATION_TIMEDOUT
    if code in (pycurl.E_COULDNT_RESOLVE_PROXY, _PROXY_HANDSHAKE) or (
        by_proxy and (code == pycurl.E_COULDNT_CONNECT or (never_connected and (is_timeout or "CONNECT" in message)))
    ):
        # libcurl's own message may quote the proxy's password.
        return Failure.PROXY, f"the proxy did not connect us to {authority}; check the proxy settings"
    if code == pycurl.E_COULDNT_RESOLVE_HOST:
        return Failure.DNS, f"no host is named {urls.split_authority(authority)[0]}; check the spelling"
    if code == pycurl.E_COULDNT_CONNECT:
        return Failure.CONNECT, f"could not connect to {authority}; check that the server is running, and its port"
    if is_timeout:
        return Failure.TIMEOUT, f"no full answer within {request.timeout:g} s; raise request_timeout if it is just slow"
    if code in (pycurl.E_PEER_FAILED_VERIFICATION, pycurl.E_SSL_CACERT_BADFILE):
        return Failure.TLS, (
            f"its TLS certificate is not trusted ({message}); set SSL_CERT_FILE to the certificate of its "
            "authority, or skip the check with driver_config verify=False"
        )
    if code == pycurl.E_SSL_CONNECT_ERROR and "version" in message:
        return Failure.TLS, f"TLS failed ({message}); if the server speaks plain HTTP, use http://"
    if code == TOO_LARGE:
        return Failure.UNREADABLE, "its headers are past the limit of 100 KB each, 300 KB or 5,000 lines in all"
    if code in _NOT_RETRIED | STRICTNESS_ERRORS:
        return Failure.UNREADABLE, f"it could not be requested or understood ({message})"
    return Failure.DROPPED, f"the connection broke ({message})"

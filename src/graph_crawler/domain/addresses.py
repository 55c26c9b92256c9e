"""Which network addresses are private, and so closed to crawled links."""

from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

PRIVATE_ADDRESS = "a private address that is not a start URL's; set allow_private to reach it"

_NAT64 = IPv6Network("64:ff9b::/96")


def is_private_address(address: str) -> bool:
    """Whether an IP address is anything but an ordinary host on the internet."""
    ip = ip_address(address.partition("%")[0])
    if isinstance(ip, IPv6Address):
        embedded = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if embedded is None:
            return not ip.is_global or ip.is_multicast or ip.is_site_local or ip.is_reserved
        ip = embedded
    return not ip.is_global or ip.is_multicast


def is_private_host(host: str) -> bool:
    """What a URL's host gives away without a DNS lookup."""
    try:
        return is_private_address(host.strip("[]"))
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"

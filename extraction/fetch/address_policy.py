"""Which addresses a page may lead us to.

The operator chooses the first URL and may point it anywhere. Everything after that (redirects, frames,
scripts' requests) is chosen by the page, and must not reach further into the network than the page is.
"""

from __future__ import annotations

import re
import socket
from collections.abc import Callable, Iterable
from enum import IntEnum
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

Resolver = Callable[[str], list[str]]

_CARRIES_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::/96"), ip_network("::ffff:0:0:0/96"))
# Cloud metadata services that are not in the link-local range.
_METADATA = frozenset(map(ip_address, ["fd00:ec2::254", "100.100.100.200", "168.63.129.16", "192.0.0.192"]))


class Zone(IntEnum):
    """How far inside an address is."""

    PUBLIC = 0
    PRIVATE = 1
    LOOPBACK = 2
    RESERVED = 3
    """Link-local (where cloud metadata lives), multicast and the like: only the operator can name one."""


def zone_of(address: str) -> Zone:
    """The zone of an IP address."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address) and not ip.is_loopback:
        carried = IPv4Address(int(ip) & 0xFFFFFFFF) if any(ip in net for net in _CARRIES_IPV4) else None
        ip = ip.ipv4_mapped or ip.sixtofour or carried or ip
    if ip.is_loopback or ip.is_unspecified:
        return Zone.LOOPBACK
    if ip.is_link_local or ip.is_multicast or ip.is_reserved or ip in _METADATA:
        return Zone.RESERVED
    return Zone.PUBLIC if ip.is_global and not getattr(ip, "is_site_local", False) else Zone.PRIVATE


def may_reach(origin: Zone, addresses: Iterable[str]) -> bool:
    """The rule itself: whether a page in `origin` may lead to a host with these addresses."""
    return all(zone_of(address) <= min(origin, Zone.LOOPBACK) for address in addresses)


def resolve(host: str) -> list[str]:
    """A host's addresses; none if it has none. Reads `0x7f.1` and `2130706433` as browsers do."""
    host = host.strip("[]").rstrip(".").lower()
    if host == "localhost" or host.endswith(".localhost"):
        return ["127.0.0.1", "::1"]
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        return []
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


class ForbiddenAddressError(Exception):
    """A page led to an address that it may not reach."""


def ordinary(host: str, addresses: list[str]) -> list[str]:
    """For what is named by people with no account on this machine: its metadata service holds its keys."""
    if any(zone_of(address) is Zone.RESERVED for address in addresses):
        raise ForbiddenAddressError(
            f"{host} is a link-local or cloud metadata address, which no job may reach."
        )
    return addresses


class Boundary:
    """The rule for one visit or crawl, which starts at the operator's own URLs.

    Each host is looked up once. Connect to the addresses that `admit` returns, and a name cannot be
    public for the check and private for the connection.
    """

    def __init__(self, *own_urls: str, other_hosts: bool = True, resolver: Resolver | None = None) -> None:
        self._other_hosts = other_hosts
        self._resolver = resolver or resolve
        self._addresses: dict[str, list[str]] = {}
        self._own_hosts = {_host(url) for url in own_urls}

    def admit(self, url: str) -> list[str]:
        """The addresses of a URL's host (none if it has none). Raises `ForbiddenAddressError`."""
        if not (host := _host(url)):
            scheme = url.partition(":")[0][:20]
            raise ForbiddenAddressError(f"The page led to a '{scheme}:' URL that is not a web address.")
        if not self._other_hosts and host not in self._own_hosts:
            raise ForbiddenAddressError(f"The page led to {host}, and other hosts are turned off.")
        addresses = self._lookup(host)
        if host not in self._own_hosts and not may_reach(self._origin(), addresses):
            zone = max(map(zone_of, addresses)).name.lower()
            raise ForbiddenAddressError(f"The page led to {host}, a {zone} address that it may not reach.")
        return addresses

    def allows(self, url: str) -> bool:
        try:
            self.admit(url)
        except ForbiddenAddressError:
            return False
        return True

    def _origin(self) -> Zone:
        """The outermost of the operator's addresses: any of them may have served the page."""
        zones = (zone_of(address) for host in self._own_hosts if host for address in self._lookup(host))
        return min(zones, default=Zone.PUBLIC)

    def _lookup(self, host: str) -> list[str]:
        if host not in self._addresses:
            self._addresses.setdefault(host, self._resolver(host))
        return self._addresses[host]


def _host(url: str) -> str:
    """The host of a web URL; empty for any other, and for one that clients would split differently."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https", "ws", "wss") or re.search(r"[\\\s]", parts.netloc):
        return ""
    host = parts.hostname or ""
    try:
        return "" if "%" in host else host.rstrip(".").encode("idna").decode()
    except UnicodeError:
        return ""

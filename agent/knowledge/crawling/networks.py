"""Which network addresses a crawl or a webhook may connect to."""

import errno
import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from aiohttp import AddrInfoType

Networks: TypeAlias = Sequence[IPv4Network | IPv6Network]

EVERYWHERE: Networks = (ip_network("0.0.0.0/0"), ip_network("::/0"))
PRIVATE = "it is at a private address, which FEIDA_CRAWL_PRIVATE_NETWORKS does not allow"

_NAT64 = ip_network("64:ff9b::/96")
_PUBLIC_IPV6 = ip_network("2000::/3")
# Inside a provider's network, though `is_global` says otherwise in some or all Python versions.
_ALSO_PRIVATE = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


def may_reach(host: str, allow_private: Networks) -> bool:
    """Raises ValueError unless `host` is an IP address in its standard spelling."""
    address = _carried(ip_address(host))
    if any(address in network for network in allow_private):
        return True
    if address.version == 6 and address not in _PUBLIC_IPV6:
        return False
    is_listed = any(address in network for network in _ALSO_PRIVATE)
    return address.is_global and not address.is_multicast and not is_listed


def permitted_socket(allow_private: Networks, target: "AddrInfoType") -> socket.socket:
    # This is the very address about to be connected to, so DNS cannot change its mind.
    family, kind, protocol, _, address = target
    with suppress(ValueError):
        if may_reach(address[0], allow_private):
            return socket.socket(family, kind, protocol)
    raise OSError(errno.EACCES, PRIVATE)


def _carried(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one leads to, if it is only a wrapper."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address

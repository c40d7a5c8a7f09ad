"""Who is at the other end of a connection, and by which address they reach this server."""

from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from aiohttp import HttpVersion11, web
from yarl import URL

_PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")
_BROWSER_HEADERS = ("Origin", "Sec-Fetch-Site")


@dataclass(frozen=True)
class Addresses:
    public_url: str | None
    trusted_proxies: Sequence[IPv4Network | IPv6Network]
    http_scheme: str
    http_port: int
    keyless_networks: Sequence[IPv4Network | IPv6Network] = ()
    tcp_proxy_protocol: bool = False

    def caller(self, request: web.Request) -> str:
        """The key for limits by address."""
        return _key_of(self._trace(request)[0])

    def tcp_caller(self, peer: str) -> str:
        """The same key as over HTTP."""
        return _key_of(_parse(peer))

    def names_its_client(self, tcp_peer: str) -> bool:
        return self.tcp_proxy_protocol and self._is_proxy(_parse(tcp_peer))

    def needs_no_key(self, request: web.Request) -> bool:
        """Whether a program in a named network sent it, for itself and through no unknown proxy."""
        address, unchecked_hops = self._trace(request)
        if address is None or unchecked_hops or self._is_proxy(address):
            return False
        # Any web page can make a browser in that network post here.
        if any(name in request.headers for name in _BROWSER_HEADERS):
            return False
        # Unless told otherwise, nginx adds no header, but it does speak HTTP/1.0.
        is_relayed = request.version < HttpVersion11 or any(
            name in request.headers for name in _PROXY_HEADERS
        )
        if is_relayed and not self._is_proxy(_parse(request.remote or "")):
            return False
        return any(address in network for network in self.keyless_networks)

    def base_url(self, request: web.Request) -> str:
        if self.public_url:
            return self.public_url
        by_proxy = self._is_proxy(_parse(request.remote or ""))
        is_secure = request.secure or (
            by_proxy and request.headers.get("X-Forwarded-Proto") == "https"
        )
        try:
            return str(
                URL.build(scheme="https" if is_secure else "http", authority=request.host).origin()
            )
        except ValueError as error:
            raise web.HTTPBadRequest(text="The Host header is not valid.") from error

    def base_url_at(self, host: str) -> str:
        """For a TCP client, which names no host: the address that its connection came in on."""
        return self.public_url or str(
            URL.build(scheme=self.http_scheme, host=host, port=self.http_port)
        )

    def _trace(self, request: web.Request) -> tuple[IPv4Address | IPv6Address | None, list[str]]:
        """The caller, and who they say came before them. Only a trusted proxy is believed."""
        lines = request.headers.getall("X-Forwarded-For", ())
        hops = [hop for line in lines for hop in line.split(",")]
        address = _parse(request.remote or "")
        while hops and self._is_proxy(address) and (earlier := _parse(hops.pop())):
            address = earlier
        return address, hops

    def _is_proxy(self, address: IPv4Address | IPv6Address | None) -> bool:
        return address is not None and any(address in network for network in self.trusted_proxies)


def _key_of(address: IPv4Address | IPv6Address | None) -> str:
    """One subscriber holds a whole IPv6 /64."""
    return str(
        ip_network((address, 64), strict=False) if isinstance(address, IPv6Address) else address
    )


def _parse(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address

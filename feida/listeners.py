"""The two listening sockets, each with its own address and TLS."""

import errno
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from yarl import URL

from feida.settings import Settings
from storage.errors import OperatorError

BACKLOG = 4096
_LOOPBACK = "127.0.0.1"


class Listener(NamedTuple):
    socket: socket.socket
    tls: ssl.SSLContext | None

    @property
    def host(self) -> str:
        return str(self.socket.getsockname()[0])

    @property
    def port(self) -> int:
        return int(self.socket.getsockname()[1])


@contextmanager
def open_listeners(settings: Settings) -> Iterator[tuple[Listener, Listener]]:
    """HTTP, then TCP."""
    http_tls, tcp_tls = tls_of(settings)
    # Whoever turns TLS on does not expect a plain port to open beside it.
    tcp_host = settings.tcp_host or (_LOOPBACK if http_tls and not tcp_tls else settings.host)
    with (
        _bind(settings.host, settings.port, "--port") as http,
        _bind(tcp_host, settings.tcp_port, "--tcp-port") as tcp,
    ):
        yield Listener(http, http_tls), Listener(tcp, tcp_tls)


def tls_of(settings: Settings) -> tuple[ssl.SSLContext | None, ssl.SSLContext | None]:
    """HTTP's, then TCP's. Raises OperatorError."""
    if settings.tcp_proxy_protocol and (settings.tcp_tls_cert or not settings.trusted_proxies):
        raise OperatorError(
            "FEIDA_TCP_PROXY_PROTOCOL needs FEIDA_TRUSTED_PROXIES, and any TLS to end in the proxy."
        )
    return (
        _tls(settings.tls_cert, settings.tls_key, "FEIDA_TLS"),
        _tls(settings.tcp_tls_cert, settings.tcp_tls_key, "FEIDA_TCP_TLS"),
    )


def address_to_open(settings: Settings, port: int) -> str:
    host = {"0.0.0.0": _LOOPBACK, "::": "::1"}.get(settings.host, settings.host)
    scheme = "https" if settings.tls_cert else "http"
    return settings.public_url or str(URL.build(scheme=scheme, host=host, port=port))


def _tls(cert: Path | None, key: Path | None, prefix: str) -> ssl.SSLContext | None:
    if cert is None:
        if key:
            raise OperatorError(f"{prefix}_KEY is set without {prefix}_CERT.")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(cert, key, password="")
    except OSError as error:
        raise OperatorError(
            f"{prefix}_CERT and {prefix}_KEY must be a PEM certificate and its unencrypted key."
        ) from error
    return context


def _bind(host: str, port: int, flag: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise OperatorError(f"Port {port} is taken. Choose another with {flag}.") from error
        reason = str(error.strerror).partition(" (while")[0]
        raise OperatorError(f"Cannot listen on {host}:{port}: {reason}.") from error

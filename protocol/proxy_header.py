"""Version 1 of the PROXY protocol: the line in which a TCP proxy names its client."""

from ipaddress import ip_address

from protocol.errors import MalformedFrame


def client_in(line: bytes) -> str | None:
    """None for a connection that the proxy made for itself. Raises MalformedFrame."""
    match line.decode("ascii", "replace").split():
        case ["PROXY", "UNKNOWN", *_]:
            return None
        case ["PROXY", "TCP4" | "TCP6", client, _, _, _]:
            try:
                return str(ip_address(client))
            except ValueError:
                pass
    raise MalformedFrame("a PROXY line must come first")

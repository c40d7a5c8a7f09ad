"""Wire clients for both transports, behaving as FshareIM's do: they pull when told by MN."""

from tests.support.client_base import Client, Said, SendRefused, eventually
from tests.support.tcp_client import TcpClient
from tests.support.ws_client import WsClient

__all__ = ["Client", "Said", "SendRefused", "TcpClient", "WsClient", "eventually"]

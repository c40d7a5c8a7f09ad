"""What a server prints once it listens."""

from agent.bots import ASSISTANT
from agent.service import Agent
from feida.data_folder import DataFolder
from feida.listeners import Listener
from feida.search_text import describe
from feida.settings import Settings
from feida.wiring import WEB_CLIENT, Core
from messaging.sign_in.links import link_address


def banner(
    settings: Settings,
    folder: DataFolder,
    core: Core,
    address: str,
    tcp: Listener,
    admin_link: str | None,
) -> str:
    lines = [
        f"Feida is running. Open {address}",
        f"  Console   {address}/console, and the support desk at {address}/desk",
        f"  Bots      {core.agent.models.lineup.describe()}",
        f"  Search    {_search_mode(core.agent)}",
        f"  Database  {core.database.label}",
        f"  TCP       {tcp.host} port {tcp.port}, {'with' if tcp.tls else 'without'} TLS",
        f"  API key   {'as set' if settings.api_key else f'in {folder.api_key_file}'}",
    ]
    if admin_link:
        lines.append(f"  Admin     none yet. Create one at {link_address(address, admin_link)}")
    if not WEB_CLIENT.is_dir():
        lines.append("  The web client is not built: run `make run` in this checkout.")
    return "\n".join(lines)


def _search_mode(agent: Agent) -> str:
    status = agent.registry.own_library(ASSISTANT.id).status
    if status.vectors.state == "off":
        return describe(status)
    return f"keywords now, and meaning too once {status.encoder} has loaded"

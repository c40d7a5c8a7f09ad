"""A real nginx, with the configuration in docs/deployment.md or in deploy/nginx.conf."""

import os
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import trustme

from tests.support.server import Server, free_port

_MANUAL = Path(__file__).parents[2] / "docs" / "deployment.md"
_FOR_CLUSTER = Path(__file__).parents[2] / "deploy" / "nginx.conf"
_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
_PATHS = "".join(f"{name}_temp_path {name};" for name in _TEMPORARY)
_PROXY = "127.0.0.9"
BEHIND_NGINX = {"FEIDA_TRUSTED_PROXIES": _PROXY, "FEIDA_TCP_PROXY_PROTOCOL": "on"}


def find_nginx() -> str | None:
    return shutil.which("nginx", path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"]))


@contextmanager
def nginx(program: str, folder: Path, upstream: str, authority: trustme.CA) -> Iterator[str]:
    """Gives its address. Only the port, the upstream and the certificate differ from the manual."""
    port, pem = free_port(), folder / "chat.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    [site] = re.findall(r"```nginx\n(.*?)```", _MANUAL.read_text(), re.DOTALL)
    site = re.sub(r"/etc/ssl/chat\.\w+", str(pem), site)
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}")
    site = site.replace("http://127.0.0.1:8083", upstream)
    with _running(program, folder, f"events {{}} http {{ access_log off; {_PATHS}\n{site}}}", port):
        yield f"https://127.0.0.1:{port}"


@contextmanager
def balancer(program: str, folder: Path, nodes: Sequence[Server]) -> Iterator[Server]:
    """Stands for the nodes, as one server. Only the addresses and paths differ from Compose's."""
    front, text = Server(folder), _FOR_CLUSTER.read_text()
    for own, port in ((8083, "port"), (9001, "tcp_port")):
        text = re.sub(
            rf"server node:{own} resolve(.*)",
            "".join(rf"server 127.0.0.1:{getattr(node, port)}\1" for node in nodes),
            text,
        )
    for own, port in ((8080, front.port), (8081, free_port()), (9000, front.tcp_port)):
        text = text.replace(f"listen {own}", f"listen 127.0.0.1:{port}")
    text = text.replace("proxy_connect_timeout", f"proxy_bind {_PROXY}; proxy_connect_timeout")
    text = text.replace("http {", f"http {{ {_PATHS}").replace("/dev/stdout", "failures.log")
    # Debian has it in a package of its own, and other builds have it built in.
    found = Path("/usr/lib/nginx/modules").glob("ngx_stream_module.so")
    modules = "".join(f"load_module {module};" for module in found)
    with _running(program, folder, modules + text, front.port):
        yield front


@contextmanager
def _running(program: str, folder: Path, settings: str, port: int) -> Iterator[None]:
    (folder / "nginx.conf").write_text(
        f"{settings}\ndaemon off; master_process off; pid nginx.pid;"
    )
    process = subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        while not _is_listening(port):
            assert process.poll() is None, "nginx did not start"
            time.sleep(0.02)
        yield
    finally:
        process.terminate()
        process.wait()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

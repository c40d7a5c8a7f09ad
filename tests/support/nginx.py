"""A real nginx, with the configuration in docs/deployment.md."""

import os
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import trustme

from tests.support.server import free_port

_MANUAL = Path(__file__).parents[2] / "docs" / "deployment.md"
_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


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
    paths = "".join(f"{name}_temp_path {name};" for name in _TEMPORARY)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {paths}\n{site}}}"
    )
    process = subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        while not _is_listening(port):
            assert process.poll() is None, "nginx did not start"
            time.sleep(0.02)
        yield f"https://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

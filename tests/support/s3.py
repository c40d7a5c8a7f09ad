"""A private SeaweedFS, as a real S3 server on loopback."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from tests.support.server import free_port

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def find_weed() -> str | None:
    """On PATH, or where .ci/run puts it."""
    beside = Path(sys.prefix) / "seaweedfs" / "bin"
    return shutil.which("weed", path=os.pathsep.join([os.environ.get("PATH", ""), str(beside)]))


class S3Server:
    def __init__(self, program: str, folder: Path) -> None:
        ports = {
            f"{part}.port{kind}": free_port()
            for part in ("master", "volume", "filer", "s3")
            for kind in ("", ".grpc")
        }
        self._ports = ports.values()
        self.port = ports["s3.port"]
        self._filer = f"http://127.0.0.1:{ports['filer.port']}"
        keys = [{"accessKey": "access", "secretKey": "hidden-words"}]
        identity = {"name": "feida", "credentials": keys, "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        # Growing by several volumes at once, the default, waits 15 seconds after a start.
        (folder / "master.toml").write_text("[master.volume_growth]\ncopy_1 = 1\n")
        flags = [
            *("-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
            *("-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=500"),
            *("-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"),
            *(f"-{name}={port}" for name, port in ports.items()),
        ]
        with (folder / "log").open("wb") as log:
            self._process = subprocess.Popen(
                [program, "server", *flags], cwd=folder, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 60
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                _DIRECT.open(f"http://127.0.0.1:{self.port}/healthz", None, 5).close()
            except OSError:
                time.sleep(0.1)
            else:
                return
        self.stop()
        raise RuntimeError((folder / "log").read_text())

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        for port in self._ports:
            for socket in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                socket.unlink()

    def new_bucket(self) -> dict[str, str]:
        """Returns its settings."""
        name = f"feida-{secrets.token_hex(4)}"
        folder = urllib.request.Request(f"{self._filer}/buckets/{name}/", method="POST")
        _DIRECT.open(folder, None, 30).close()
        return {
            "s3_endpoint": f"http://127.0.0.1:{self.port}",
            "s3_bucket": name,
            "s3_access_key": "access",
            "s3_secret_key": "hidden-words",
        }

    def files(self, folder: str) -> list[str]:
        """The names of all under a bucket, parts of unfinished uploads included."""
        listing = urllib.request.Request(
            f"{self._filer}/buckets/{folder}/", headers={"Accept": "application/json"}
        )
        with _DIRECT.open(listing, None, 30) as reply:
            entries = json.load(reply)["Entries"] or []
        found = []
        for entry in entries:
            path = entry["FullPath"].removeprefix("/buckets/")
            found += self.files(path) if entry["Mode"] >> 31 else [path.rpartition("/")[2]]
        return found

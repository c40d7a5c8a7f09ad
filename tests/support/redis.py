"""A private Redis server on a free loopback port, which keeps nothing on disk."""

import shutil
import subprocess
import time

import pytest
import redis

from tests.support.server import free_port


class RedisServer:
    def __init__(self) -> None:
        if shutil.which("redis-server") is None:
            pytest.skip("needs redis-server on PATH")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis(port=self.port, host="127.0.0.1", retry=None, protocol=2)

    def start(self) -> "RedisServer":
        flags = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(["redis-server", *flags], stdout=subprocess.DEVNULL)
        while self.process.poll() is None:
            try:
                self.client.ping()
                return self
            except redis.ConnectionError:
                time.sleep(0.01)
        raise RuntimeError("Redis did not start")

    def kill(self) -> None:
        self.client.close()
        self.process.kill()
        self.process.wait()

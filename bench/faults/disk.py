"""A tmpfs that can be shrunk to what it holds. Mounting needs root."""

import os
import shutil
import subprocess
from pathlib import Path


class Disk:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], check=True)
        self._size = shutil.disk_usage(folder).total

    def fill(self) -> None:
        # The kernel refuses a size below what is in use, and that may grow meanwhile.
        while self._resize(shutil.disk_usage(self.folder).used + os.sysconf("SC_PAGESIZE")):
            pass

    def free(self) -> None:
        if self._resize(self._size):
            raise OSError(f"cannot resize {self.folder}")

    def remove(self) -> None:
        subprocess.run(["umount", "--lazy", self.folder], check=True)

    def _resize(self, size: int) -> int:
        command = ["mount", "-o", f"remount,size={size}", str(self.folder)]
        return subprocess.run(command, capture_output=True).returncode

"""A forked command must behave as a cold one, or every test that uses one would mislead."""

import signal
import subprocess
import sys

import pytest

from tests.support import processes
from tests.support.server import clean_environment

# Saved as `feida` in the working folder, where `python -m` looks first.
REPORT = """
import atexit, multiprocessing, os, subprocess, sys
if __name__ == "__main__":
    atexit.register(print, "at exit")
    print(sys.argv, sys.path, os.getcwd(), os.environ["FEIDA_X"], input(), os.listdir("/dev/fd"))
    print(subprocess.run([sys.executable, "-c", "raise SystemExit(5)"]).returncode)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(pool.apply(abs, [-7]))
    sys.exit("failed")
"""


def test_a_fork_has_what_a_cold_start_has(tmp_path):
    (tmp_path / "feida.py").write_text(REPORT)
    options = {"env": clean_environment({"FEIDA_X": "茶"}), "cwd": tmp_path, "stdin": "typed\n"}
    forked, cold = (
        processes.run([*processes.FEIDA, "a b"], cold=cold, **options) for cold in (False, True)
    )
    assert vars(forked) == vars(cold)
    assert (cold.returncode, cold.stderr) == (1, "failed\n")
    assert cold.stdout.endswith("\n5\n7\nat exit\n")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_reaches_the_process_itself(tmp_path, how):
    (tmp_path / "feida.py").write_text("import os; print(os.getpid(), flush=True); input()")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    environment = clean_environment({})
    with processes.start(processes.FEIDA, env=environment, cwd=tmp_path, **pipes) as process:
        assert isinstance(process, processes.Forked) == (sys.platform == "linux")
        assert int(process.stdout.readline()) == process.pid
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.01)
        process.send_signal(how)
        assert process.wait(10) == -how


def test_a_variable_that_a_library_reads_as_it_loads_makes_the_start_cold(tmp_path):
    (tmp_path / "feida.py").write_text("import sys; print('aiohttp' in sys.modules)")
    environment = clean_environment({"SSL_CERT_FILE": str(tmp_path / "pem")})
    assert processes.run(processes.FEIDA, env=environment, cwd=tmp_path).stdout == "False\n"

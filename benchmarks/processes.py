"""Calling a script's function in a fresh process, which may be another Python's, and measuring what it costs."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PEERS_PYTHON = Path(os.environ.get("TYNDALL_PEERS", Path.home() / ".cache/tyndall-peers")) / "bin/python"
"""Where `setup_peers.sh` puts a Python that has Blender and Mitsuba."""


def call(python, script, function, *arguments, **variables):
    """Run a function of `script` in a fresh process with further environment `variables`, and return its result."""
    command = [python, script, "--call", function.__name__, json.dumps(arguments, default=str)]
    if not Path(python).exists():
        sys.exit(f"There is no {python}. Run benchmarks/setup_peers.sh, or set TYNDALL_PEERS.")
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
    results = [line for line in done.stdout.splitlines() if line.startswith("result ")]
    if not results:
        sys.exit(f"{function.__name__}{arguments} failed:\n{done.stderr[-2000:]}")
    return json.loads(results[-1].removeprefix("result "))


def answer_call(functions):
    """The other end of `call`. It does not return if this process was started by that."""
    if sys.argv[1:2] == ["--call"]:
        print("\nresult", json.dumps(functions[sys.argv[2]](*json.loads(sys.argv[3]))), flush=True)
        os._exit(0)


def cost(first_picture, warm_up, path):
    """Seconds and megabytes of peak memory that `path` adds to a process which has already shown `warm_up`."""

    def peak():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)

    first_picture(warm_up)
    before, start = peak(), time.perf_counter()
    first_picture(path)
    return time.perf_counter() - start, peak() - before


def run_tyndall(folder, *arguments, **variables):
    """The seconds and the peak megabytes of one `tyndall` command."""
    command, start = [sys.executable, "-m", "tyndall", *map(str, arguments)], time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, cwd=folder, env=os.environ | variables, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read()[-2000:]}")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6

"""The command as a process of its own, for tests that send it signals."""

import subprocess
import time

from tests.helpers import COMMAND


def start(*arguments, **options):
    return subprocess.Popen(
        [*COMMAND, *arguments],
        stderr=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
        **options,
    )


def finish(process, status=0):
    error = process.communicate(timeout=300)[1]
    assert process.returncode == status, error
    assert ("Traceback" in error) == ("asked to fail" in error)
    return error


def wait_until(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)

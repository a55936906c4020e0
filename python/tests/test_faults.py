import contextlib
import gc
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import headrace as hr
from headrace import _child

COPY = hr.pipeline("text | text")

pytestmark = pytest.mark.skipif(os.name == "nt", reason="uses signals and fork")


def endless():
    return iter(lambda: b"row\n" * 1000, None)


def busy_pids():
    return [child._process.pid for child in _child._all - set(_child._idle) if type(child) is _child.Child]


def start(program):
    """Runs a program that prints its child's pid once it is in the middle of a run."""
    prelude = """
import contextlib, headrace, time
from headrace import _child
def lines(then):
    yield "row\\n"
    print(next(iter(_child._all))._process.pid, flush=True)
    yield from then()
"""
    process = subprocess.Popen(
        [sys.executable, "-c", prelude + program], stdout=subprocess.PIPE, start_new_session=True
    )
    return process, int(process.stdout.readline())


def await_end(pid):
    for _ in range(600):
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
        if not state or state.startswith("Z"):
            return
        time.sleep(0.05)
    pytest.fail(f"process {pid} is still there")


def test_a_dead_child_is_an_error_and_the_next_run_works():
    chunks = COPY.iter_chunks(input=endless())
    next(chunks)
    (pid,) = busy_pids()
    os.kill(pid, signal.SIGKILL)
    with pytest.raises(hr.HeadraceError, match="process ended"):
        list(chunks)
    assert COPY.run(input="a\n").output == b"a\n"


def test_an_idle_child_that_died_is_replaced():
    hr.version()
    pid = _child._idle[-1]._process.pid
    os.kill(pid, signal.SIGKILL)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert COPY.run(input="a\n").output == b"a\n"


def test_threads_do_not_mix_their_runs():
    inputs = [f"{n}\n".encode() * 5000 for n in range(24)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda data: COPY.run(input=data, chunk_size=999).output, inputs)) == inputs


def test_an_abandoned_iterator_frees_its_child():
    chunks = COPY.iter_chunks(input=endless())
    next(chunks)
    assert len(busy_pids()) == 1
    del chunks
    gc.collect()
    assert busy_pids() == []


def test_a_run_inside_a_callback():
    inner = []
    COPY.run(input="a\n", on_output=lambda data: inner.append(COPY.run(input=data * 2).output))
    assert inner == [b"a\na\n"]


def test_a_failing_callback_ends_the_run():
    with pytest.raises(ZeroDivisionError):
        COPY.run(input=endless(), on_output=lambda _: 1 / 0)
    assert busy_pids() == []


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_fork_has_its_own_child():
    chunks = COPY.iter_chunks(input=["a\n", "b\n"])
    assert next(chunks) == b"a\n"
    if (pid := os.fork()) == 0:
        status = 1
        try:
            with pytest.raises(hr.HeadraceError, match="fork"):
                next(chunks)
            status = int(COPY.run(input="c\n").output != b"c\n")
        finally:
            os._exit(status)
    assert os.waitpid(pid, 0)[1] == 0
    assert list(chunks) == [b"b\n"]


def test_no_child_outlives_a_killed_parent():
    parent, child = start(
        "headrace.pipeline('text | text').run(input=lines(lambda: time.sleep(60)), output_file='out')"
    )
    parent.kill()
    parent.communicate()
    await_end(child)
    assert list(Path().iterdir()) == []


def test_ctrl_c_stops_a_run():
    parent, child = start("""
with contextlib.suppress(KeyboardInterrupt):
    headrace.pipeline('text | text').run(input=lines(lambda: iter(lambda: "row\\n" * 9999, None)), output_file='out')
print(headrace.pipeline('text | text').run(input="after").output_text, end="")
""")
    with contextlib.closing(parent.stdout):
        os.killpg(parent.pid, signal.SIGINT)
        assert (parent.stdout.read(), parent.wait()) == (b"after\n", 0)
    await_end(child)
    assert list(Path().iterdir()) == []

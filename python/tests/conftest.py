import mmap
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def toucher():
    """Makes a function that takes exactly so many page faults, once."""

    def make(pages):
        memory = mmap.mmap(-1, (pages + 1) * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE)
        memory.madvise(mmap.MADV_NOHUGEPAGE)
        offsets = list(range(0, pages * mmap.PAGESIZE, mmap.PAGESIZE))

        def touch(offsets=offsets):
            for offset in offsets:
                memory[offset] = 1

        touch([pages * mmap.PAGESIZE] * 100)
        return touch

    return make


@pytest.fixture
def descriptors():
    return lambda: len(os.listdir("/proc/self/fd"))


@pytest.fixture
def run_script(tmp_path):
    """Runs Python in a fresh process, away from the checkout, and gives its output."""

    def run(script, **variables):
        command = [sys.executable, "-c", script]
        done = subprocess.run(command, cwd=tmp_path, env={**os.environ, **variables}, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run

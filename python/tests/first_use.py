"""What a user tries first. It needs nothing but the package."""

import importlib.util
import mmap

import libpfm

assert libpfm.encode("ex_ret_instr", host="genoa").config == 0xC0
assert importlib.util.find_spec("perfmon") is None, "perfmon is installed only on request"

memory = mmap.mmap(-1, 1001 * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE)
memory.madvise(mmap.MADV_NOHUGEPAGE)
pages = list(range(0, 1000 * mmap.PAGESIZE, mmap.PAGESIZE))
memory[-1] = page = 1
with libpfm.count("page-faults:u") as counts:
    for page in pages:
        memory[page] = 1
print(counts)
assert counts["page-faults:u"] == 1000

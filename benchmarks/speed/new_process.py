"""Prints a first hit's id, recalls each further query, and prints its peak resident kB."""

import re
import sys
from pathlib import Path

from slm_core import Memory

if __name__ == "__main__":
    path, scope, k, first, *queries = sys.argv[1:]
    with Memory(path, scope=scope, create=False) as memory:
        print(memory.recall(first, int(k))[0].id, flush=True)
        for query in queries:
            memory.recall(query, int(k))
    # Linux only. getrusage would count the parent's peak too.
    print(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])

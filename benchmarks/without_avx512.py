"Our own times on the real tables again, in a process that may not use AVX-512."

import json
import os
import subprocess
import sys
import tempfile

import numpy as np
from llvmlite.binding import get_host_cpu_features

from . import fitting, workloads
from .libraries import OURS


def run() -> list[dict]:
    if not get_host_cpu_features().get("avx2"):
        return [{"task": "the run without AVX-512", "skipped": "it needs a processor with AVX2"}]
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    with tempfile.TemporaryDirectory() as cache:
        limits = {
            "NUMBA_CPU_NAME": "x86-64-v3",  # Any processor with AVX2.
            "NUMBA_CPU_FEATURES": "+avx2",
            "NUMBA_CACHE_DIR": cache,
            "NPY_DISABLE_CPU_FEATURES": " ".join(n for n in found if "512" in n or "V4" in n),
        }
        command = [sys.executable, "-m", __name__]
        return json.loads(subprocess.check_output(command, env=os.environ | limits))


if __name__ == "__main__":
    print(json.dumps(fitting.run(workloads.REAL, [OURS])))

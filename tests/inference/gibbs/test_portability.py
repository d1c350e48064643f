"""The kernel on processors other than this one."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from numba import njit

from topicmood.inference.engines.gibbs import lanes

SCRIPT = """
from topicmood.inference import check_sampler
from numba.core import event
with event.install_recorder("numba:compile") as compilations:
    assert check_sampler("asum", chains=500).passed
print(len(compilations.buffer))
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
def test_the_kernel_is_exact_on_avx2_and_is_cached(tmp_path):
    haswell = {
        "NUMBA_CPU_NAME": "haswell",
        "NUMBA_CPU_FEATURES": "+avx2,+fma",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    cold, warm = (
        subprocess.check_output([sys.executable, "-c", SCRIPT], env=os.environ | haswell) for _ in range(2)
    )
    assert int(cold) > int(warm) == 0


def test_the_vector_code_needs_no_instruction_of_one_processor():
    @njit(_nrt=False)
    def chosen(matrix, width, uniform):
        lanes.prefetch(matrix, 0, width)
        line = lanes.load(matrix, 0, width)
        return lanes.pick(line, uniform), lanes.total(line), lanes.largest(lanes.to_int(line))

    weights = np.zeros((1, 48), np.float32)
    weights[0, [5, 37]] = 1, 3
    assert chosen(weights, (0, 0, 0), np.float32(0.2)) == (5, 4, 3)
    assert chosen(weights, (0, 0, 0), np.float32(0.3)) == (37, 4, 3)
    code = chosen.inspect_llvm(chosen.signatures[0])
    assert not any(f"llvm.{processor}." in code for processor in ("x86", "aarch64"))

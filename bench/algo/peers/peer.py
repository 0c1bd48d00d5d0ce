"""PyOpenCL's side of the benchmark: peer.py PLATFORM DEVICE. See report.Peer for the protocol."""
import sys
import time
import warnings

import numpy
import pyopencl
import pyopencl.array
from pyopencl.algorithm import RadixSort
from pyopencl.scan import ExclusiveScanKernel

warnings.simplefilter("ignore")
context = pyopencl.Context([pyopencl.get_platforms()[int(sys.argv[1])].get_devices()[int(sys.argv[2])]])
queue = pyopencl.CommandQueue(context)
sort = RadixSort(context, "uint *keys", "keys[i]", ["keys"])
pairs = RadixSort(context, "uint *keys, uint *values", "keys[i]", ["keys", "values"])
scan = ExclusiveScanKernel(context, numpy.uint32, "a + b", "0")
work = {
    "sort": lambda: sort(keys, key_bits=32, queue=queue),
    "pairs": lambda: pairs(keys, values, key_bits=32, queue=queue),
    "scan": lambda: scan(keys, values, queue=queue),
    "sum": lambda: pyopencl.array.sum(keys).get(),
}

keys = []
for line in sys.stdin:
    name, n, count = line.split()
    if len(keys) != int(n):
        keys = pyopencl.array.to_device(queue, numpy.random.default_rng(1).integers(2**32, size=int(n), dtype=numpy.uint32))
        values = keys.copy()
        queue.finish()
    start = time.perf_counter()
    for _ in range(int(count)):
        work[name]()
        queue.finish()
    print(f"{time.perf_counter() - start:.9f}", flush=True)

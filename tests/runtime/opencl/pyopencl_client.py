"""PyOpenCL's arrays, reductions and scans, against NumPy. Prints the name of each part as it passes."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from pyopencl.reduction import ReductionKernel
from pyopencl.scan import ExclusiveScanKernel

context = cl.create_some_context(interactive=False)
assert context.devices[0].platform.name == "qpulab"
queue = cl.CommandQueue(context)
random = np.random.default_rng(1)
floats = random.uniform(1, 2, 5000).astype(np.float32)
integers = random.integers(-1000, 1000, 20000, dtype=np.int32)
x, n = cla.to_device(queue, floats), cla.to_device(queue, integers)

np.testing.assert_allclose((2 * x + x * x).get(), 2 * floats + floats * floats, rtol=1e-6)
np.testing.assert_array_equal((n[7:] - n[:-7]).get(), integers[7:] - integers[:-7])
x += x
np.testing.assert_array_equal(x.get(), 2 * floats)
print("arrays")

np.testing.assert_allclose(cla.dot(x, x).get(), 4 * np.dot(floats, floats), rtol=1e-5)
largest = ReductionKernel(context, np.int32, "0", "max(a, b)", "v[i] * v[i]", "__global const int *v")
assert largest(n).get() == (integers * integers).max()
print("reductions")

scanned = ExclusiveScanKernel(context, np.int32, "a + b", "0")(n.copy())
np.testing.assert_array_equal(scanned.get(), np.cumsum(integers) - integers)
print("scans")

"""The CPU time of cosmotension, as a ratio to that of its peers. See docs/benchmarks.md."""

import os

# Both sides of a ratio run on one core. NumPy and CAMB read these on import, and children inherit
# them. PYTHON_CPU_COUNT limits a child to one solver worker.
for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PYTHON_CPU_COUNT"):
    os.environ[_variable] = "1"

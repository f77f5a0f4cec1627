"""Wiring: settings, URLs, the Celery app, the commands and the embedded runner."""

import os

# Set before NumPy loads. Our matrices are small, and its idle threads would spin on the cores that
# other requests and workers need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

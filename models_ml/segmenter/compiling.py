"""How the segmenter's kernels are compiled."""

from annotations.replays.compiling import Function, kernel

exact = kernel


def fast(function: Function) -> Function:
    """May reorder its sums, and must meet no infinity."""
    return kernel(function, fastmath=True)

"""Compiles the segmenter's kernels, which allocate arrays, with the reader's quick cache."""

from annotations.replays.compiling import Function, kernel


def exact(function: Function) -> Function:
    return kernel(function, _nrt=True)


def fast(function: Function) -> Function:
    """May reorder its sums, and must meet no infinity."""
    return kernel(function, _nrt=True, fastmath=True)

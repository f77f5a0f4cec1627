"""Times every page, endpoint, command and public Python function, and prints the worst first.

    python -m benchmarks.everything [--large 50000] [--keep FOLDER]

Each runs on a small project and a large one. What concerns one game runs on the shortest and the
longest real game. It fails if a route, command or exported function has no timing, a read is over
its limit, or a query count grows. Only its own servers are called.
"""

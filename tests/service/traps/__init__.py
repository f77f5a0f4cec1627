"""An app that stops or kills a real Labelr process at a chosen point, so no test races a clock.

A trap is a file in the folder TRAPS, named for its point: a replay's SHA-256 or "training", inside
the transaction that stores it; "before-SHA256", with no lock held; "job", in the task `tests.wait`.
"""

"""The query language over players' games.

`syntax` cuts a query into terms, `terms` declares each field, and `meaning` joins them into a few
plain `conditions`. `frames` tests those on DataFrames; the database has its own translation.
"""

from annotations.analysis.search.frames import matches
from annotations.analysis.search.syntax import QueryError
from annotations.analysis.search.terms import FIELDS

__all__ = ["FIELDS", "QueryError", "matches"]

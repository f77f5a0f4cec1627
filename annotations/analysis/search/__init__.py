"""The query language over players' games.

`syntax` cuts a query into terms, and `meaning` turns them into a few plain conditions. `frames`
tests those on DataFrames; the database has its own translation of the same conditions.
"""

from annotations.analysis.search.frames import matches
from annotations.analysis.search.syntax import QueryError
from annotations.analysis.search.vocabulary import FIELDS

__all__ = ["FIELDS", "QueryError", "matches"]

"""How far annotators agree, why not, and where. Needs no Django.

>>> from annotations.agreement import report
>>> from annotations.formats import read_file
>>> report(read_file("annotations.csv")).headline.fleiss_kappa  # doctest: +SKIP
"""

from annotations.agreement.estimates import BANDS, Estimate, band
from annotations.agreement.places import Focus, Place, places
from annotations.agreement.reports import Report, report
from annotations.agreement.selection import Filters
from annotations.agreement.study import BASES

__all__ = [
    "BANDS",
    "BASES",
    "Estimate",
    "Filters",
    "Focus",
    "Place",
    "Report",
    "band",
    "places",
    "report",
]

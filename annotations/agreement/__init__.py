"""How far annotators agree, why not, and where. Needs no Django.

>>> from annotations.agreement import report
>>> from annotations.formats import read_file
>>> report(read_file("annotations.csv")).headline.fleiss_kappa  # doctest: +SKIP
"""

from annotations.agreement.measures import BANDS, Estimate, band
from annotations.agreement.places import Focus, Place, places
from annotations.agreement.reports import AgreementReport, report
from annotations.agreement.study import BASES, Filters

__all__ = [
    "BANDS",
    "BASES",
    "AgreementReport",
    "Estimate",
    "Filters",
    "Focus",
    "Place",
    "band",
    "places",
    "report",
]

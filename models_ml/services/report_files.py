"""An evaluation's tables as CSV files."""

import io
import zipfile

from annotations.formats.sheets import csv_lines
from annotations.services.errors import NotFound
from models_ml.reports import Report, Table


def as_csv(table: Table) -> bytes:
    return "".join(csv_lines([table.columns, *table.rows])).encode()


def table_in(report: Report, slug: str) -> Table:
    for table in report.tables:
        if table.slug == slug:
            return table
    slugs = ", ".join(table.slug for table in report.tables)
    raise NotFound("not_found", f"This evaluation's tables are: {slugs}.")


def as_zip(report: Report) -> bytes:
    """Every table, and the whole report as text with its notes."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as pack:
        pack.writestr("report.txt", report.as_text())
        for table in report.tables:
            pack.writestr(f"{table.slug}.csv", as_csv(table))
    return file.getvalue()

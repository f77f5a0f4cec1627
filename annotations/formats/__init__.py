"""Annotations as files: CSV, JSON Lines, CoNLL, doccano and Label Studio. Needs no Django."""

from annotations.formats.annotated import Annotated, Options
from annotations.formats.problems import FormatError, Problem
from annotations.formats.reading import is_annotation_file, read, read_file
from annotations.formats.writing import FORMATS, write

__all__ = [
    "FORMATS",
    "Annotated",
    "FormatError",
    "Options",
    "Problem",
    "is_annotation_file",
    "read",
    "read_file",
    "write",
]

"""StarCraft II replays as pandas tables: `labelr.read` for files, `labelr.open_project` for a
project. Importing this loads nothing else and changes nothing in the process."""

from os import PathLike
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Iterable

    from labelr.tables.data import Data

__all__ = ["Data", "open_project", "read"]

Source = str | PathLike[str] | bytes


def read(
    *sources: "Source | Iterable[Source]", workers: int | None = None, progress: bool | None = None
) -> "Data":
    """Read replays into tables, with the labels and leagues of the built-in models.

    Args:
        sources: Replays, folders or zips, as paths, glob patterns or bytes, or lists of these.
        workers: How many processes read. By default one for each core, if there are many files.
        progress: Whether to show a bar. By default, in a terminal or a notebook.

    Returns:
        The tables. A file that cannot be read is listed in `errors`, with a warning, and a game
        that was given twice counts once.

    Raises:
        FileNotFoundError: A path does not exist.

    Example:
        >>> data = labelr.read("replays/")
        >>> data.players.groupby("league", observed=True).apm.median()
    """
    from labelr.tables import files

    return files.read(sources, workers, progress)


def open_project(
    name: str = "default", *, search: str = "", progress: bool | None = None
) -> "Data":
    """Open a project's games as tables, with people's labels and the project's models.

    It starts Django in this process, with the same `LABELR_...` settings as the commands. No
    server need run. Like `labelr export`, it shows all labels, also of lists that are blind.

    Args:
        name: The project's name.
        search: A query. Only the games in which it finds a player are read, with all their players.
        progress: Whether to show a bar. By default, in a terminal or a notebook.

    Returns:
        The tables of the games that the project has now. Labels are the adjudicated ones, else a
        submission, else the live model's, and `source` says which.

    Raises:
        LookupError: There is no such project.
        ValueError: The query has a mistake.

    Example:
        >>> data = labelr.open_project("default")
        >>> data.segments.query("source == 'gold'")
    """
    from labelr.tables import project

    return project.open_project(name, search, progress)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version("labelr")
    if name != "Data":
        raise AttributeError(f"module 'labelr' has no attribute {name!r}")
    from labelr.tables.data import Data

    return Data

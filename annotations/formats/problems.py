"""What is wrong with a file: every fault with its place, so that one round mends them all."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

MOST_PROBLEMS = 100


@dataclass(frozen=True)
class Problem:
    where: str
    """Such as "row 12"; empty for the file as a whole."""
    code: str
    message: str

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message


class FormatError(ValueError):
    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        more = ["There may be more."] if len(self.problems) >= MOST_PROBLEMS else []
        return "\n".join([*map(str, self.problems), *more])


class Fault(Exception):
    """A problem whose place the caller knows."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message


def unreadable(code: str, message: str) -> FormatError:
    return FormatError([Problem("", code, message)])


def quoted(value: object) -> str:
    """A value from the file, short enough for a message."""
    text = repr(value)
    return text if len(text) <= 70 else f"{text[:69]}…"


class Problems:
    def __init__(self) -> None:
        self.found: list[Problem] = []

    def add(self, where: str, code: str, message: str) -> None:
        self.found.append(Problem(where, code, message))
        if len(self.found) >= MOST_PROBLEMS:
            self.check()

    @contextmanager
    def at(self, where: str) -> Iterator[None]:
        """Note a `Fault` in the block, and carry on after it."""
        try:
            yield
        except Fault as fault:
            self.add(where, fault.code, fault.message)

    def check(self) -> None:
        if self.found:
            raise FormatError(sorted(self.found, key=_in_file_order))


def _in_file_order(problem: Problem) -> tuple[str, int]:
    name, _, number = problem.where.rpartition(" ")
    return name, int(number) if number.isdecimal() else 0

"""How much work a list takes as a project goes on: the measure of whether the model pays off."""

from dataclasses import dataclass
from datetime import datetime
from statistics import fmean

from django.db.models import Min

from annotations.models import Project, Submission
from annotations.models.work import Kind

MOST_POINTS = 30
MOST_SUBMISSIONS = 6000


@dataclass(frozen=True)
class Stretch:
    """A run of submissions. Its figures are means per list, or None where there are none."""

    submissions: int
    """The number made up to its end."""
    until: datetime
    corrections: float | None
    minutes: float | None
    blind_minutes: float | None


def stretches(project: Project) -> list[Stretch]:
    """Over each person's first pass of a list in the editor; a second pass has little to mend."""
    timed = project.submissions.filter(kind=Kind.SUBMISSION, active_seconds__isnull=False)
    firsts = timed.order_by().values("stored_list", "author").annotate(first=Min("id"))
    ids = sorted(firsts.values_list("first", flat=True))
    # A long history is sampled evenly.
    step = len(ids) // MOST_SUBMISSIONS + 1
    sample = Submission.objects.filter(id__in=ids[::step])
    rows = list(sample.values_list("created_at", "corrections", "active_seconds"))
    size, found = -(-len(rows) // MOST_POINTS) or 1, []
    for start in range(0, len(rows), size):
        run = rows[start : start + size]
        timings = [(mended is None, seconds / 60) for _, mended, seconds in run if seconds]
        found.append(
            Stretch(
                submissions=min((start + size) * step, len(ids)),
                until=run[-1][0],
                corrections=_mean([mended for _, mended, _ in run if mended is not None]),
                minutes=_mean([minutes for blind, minutes in timings if not blind]),
                blind_minutes=_mean([minutes for blind, minutes in timings if blind]),
            )
        )
    return found


def _mean(values: list[float]) -> float | None:
    return fmean(values) if values else None

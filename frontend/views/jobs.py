"""The jobs page, with retry and cancel, and the progress bar that other pages include."""

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotations.models import Job
from annotations.services import jobs
from annotations.services.jobs.queueing import UNFINISHED
from annotations.services.transfer import imports
from frontend.requests import explained, number, person


def job_list(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        name, act = ("retry", jobs.retry) if "retry" in request.POST else ("cancel", jobs.cancel)
        with explained(request):
            act(job=jobs.job_for(person(request), number(request.POST, name)))
        return redirect(request.get_full_path())

    mine = jobs.jobs_of(person(request))
    counts = dict(mine.order_by().values_list("state").annotate(Count("pk")))
    state = request.GET.get("state", "")
    shown = mine.filter(state=state) if state else mine
    rows = shown.defer("result").prefetch_related("project", "created_by", "uploads")
    context = {
        "page": Paginator(rows, 50).get_page(request.GET.get("page")),
        "state": state,
        "import_task": imports.TASK,
        "tabs": [(value, label, counts.get(value, 0)) for value, label in Job.State.choices],
        "busy": any(each in counts for each in UNFINISHED),
    }
    return render(request, "jobs/list.html", context)


@require_safe
def progress(request: HttpRequest, job_id: int) -> HttpResponse:
    job = jobs.job_for(person(request), job_id)
    if job.state not in UNFINISHED:
        return HttpResponseClientRefresh()
    return render(request, "jobs/_progress.html", {"job": job})

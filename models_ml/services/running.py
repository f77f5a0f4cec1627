"""What a worker does for each job that `runs` starts. Heavy imports wait until they are needed."""

from dataclasses import asdict
from functools import partial

from annotations.models import Job, Project
from annotations.services import jobs
from annotations.services.projects import layers
from annotations.services.projects.labels import LabelSet
from models_ml.models import ModelKind, ModelVersion
from models_ml.reports import part
from models_ml.services import league_features, ranking, training_data, versions


def run_training(job: Job) -> dict[str, object]:
    project, kind, progress = job.project, job.payload["kind"], partial(jobs.report, job)
    assert project is not None
    # A second delivery finds the version that the first one stored.
    version = project.model_versions.filter(kind=kind, job_id=job.id).first()
    if version is None:
        if job.payload.get("automatic") and _nothing_new(project):
            return {"version": None, "live": False, "verdict": "There was nothing new to learn."}
        version = _train(job, project)
    if kind == ModelKind.SEGMENTER:
        ranking.rank(project=project, progress=part(progress, 0.9, 1))
    return {"version": version.name, "live": version.promoted, "verdict": version.verdict}


def run_evaluation(job: Job) -> dict[str, object]:
    project, progress, options = job.project, partial(jobs.report, job), dict(job.payload)
    assert project is not None
    kind = options.pop("kind")
    if kind == ModelKind.SEGMENTER:
        from models_ml.services import segmenter_evaluation

        by_rules = options["labels"] == "rules"
        report = segmenter_evaluation.evaluate(project, by_rules, options["quick"], progress)
    else:
        from models_ml.services import league_evaluation

        del options["labels"]
        report = league_evaluation.evaluate(project, options["quick"], progress)
    stored = {"kind": kind, "options": options, "report": asdict(report)}
    return {"evaluation": project.evaluations.get_or_create(job=job, defaults=stored)[0].id}


def run_ranking(job: Job) -> dict[str, object]:
    assert job.project is not None
    return {"lists": ranking.rank(project=job.project, progress=partial(jobs.report, job))}


def run_rebuild(job: Job) -> dict[str, object]:
    assert job.project is not None
    return {"rebuilt": league_features.rebuild(job.project, partial(jobs.report, job))}


def _train(job: Job, project: Project) -> ModelVersion:
    kind, progress = job.payload["kind"], part(partial(jobs.report, job), 0, 0.9)
    live = versions.live(project, kind)
    if kind == ModelKind.SEGMENTER:
        from models_ml.services import segmenter_training

        candidate = segmenter_training.train(project, live, progress)
    else:
        from models_ml.services import league_training

        candidate = league_training.train(project, live, job.payload["method"], progress)
    return versions.record(
        project=project, kind=kind, candidate=candidate, live_before=live, job=job
    )


def _nothing_new(project: Project) -> bool:
    labels = LabelSet.of(layers.named(project))
    chosen = training_data.choices(project, labels)
    newest = project.model_versions.filter(kind=ModelKind.SEGMENTER).first()
    known = newest.data["fingerprint"] if newest else None
    return not chosen or known == training_data.fingerprint(chosen, labels)

"""The jobs that workers run for this app."""

from annotations.services.jobs import job_task
from models_ml.services import batches, runs

job_task(runs.TRAIN)(runs.run_training)
job_task(runs.EVALUATE)(runs.run_evaluation)
job_task(runs.RANK)(runs.run_ranking)
job_task(batches.TASK)(batches.run)

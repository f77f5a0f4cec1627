"""Training, model versions and prediction."""

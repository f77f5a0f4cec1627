"""Training, promotion and prediction. Pages, API, commands and tasks call these."""

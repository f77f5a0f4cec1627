"""People's work: the queue, drafts, submissions, adjudication and agreement."""

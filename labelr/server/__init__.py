"""The running service: the web server, the worker, and what wraps their requests and jobs."""

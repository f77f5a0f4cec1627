"""One module per `labelr` command. Each imports its heavy parts only when it runs."""

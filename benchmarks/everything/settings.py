"""The product's settings, with each answer's number of queries in a header."""

from django.db import connection

from labelr.settings import *  # noqa: F403
from labelr.settings import MIDDLEWARE

MIDDLEWARE = [f"{__name__}.count_queries", *MIDDLEWARE]


def count_queries(get_response):
    def middleware(request):
        queries = []

        def note(execute, sql, *arguments):
            queries.append(sql)
            return execute(sql, *arguments)

        with connection.execute_wrapper(note):
            response = get_response(request)
        response["X-Queries"] = len(queries)
        return response

    return middleware

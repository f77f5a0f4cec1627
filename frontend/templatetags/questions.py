"""Parts of the pages that have a search box."""

from django import template

from frontend.queries import conditions

register = template.Library()
register.inclusion_tag("questions/_conditions.html")(conditions)

"""How pages name a model's version."""

from django import template
from django.template.defaultfilters import stringfilter

from models_ml.reports import model_title

register = template.Library()
register.filter("model_title", stringfilter(model_title))

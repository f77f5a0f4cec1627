"""A project's layers: adding and deleting them, and how the queue hands each out."""

from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotations.models import Layer
from annotations.models.layers import LayerKind
from annotations.services import access
from annotations.services.annotation import gate, queue
from annotations.services.errors import Conflict
from annotations.services.library import deletion
from annotations.services.projects import defaults, layers
from frontend.requests import explained, layer_in, layer_url
from frontend.views.selection import queue_in

HELP = {
    "annotators_per_list": "Agreement needs at least two.",
    "overlap_percent": "The share of {unit}s that go to that many people. The rest go to one.",
    "blind_percent": "The share of {unit}s given without pre-labels. Only blind work shows whether "
    "people agree by their own judgement.",
    "gold_checks": "Adjudicated {unit}s that are mixed, blind and unmarked, into each person's "
    "first ones, to score them.",
    "claim_hours": "Work without an edit for this long goes back to the queue. Its draft is kept.",
    "sought": "For the order “Where a chosen label is likeliest”. It needs about three submitted "
    "examples. Except in blind work, the editor opens at the likeliest place.",
}


class LayerForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Layer
        fields = (
            "queued",
            *layers.SHARED_WITH_TAGS,
            "queue_order",
            "sought",
            "annotators_create_labels",
        )
        labels = {
            "queued": "Hand this layer out in the queue",
            "overlap_percent": "Overlap (%)",
            "blind_percent": "Blind (%)",
            "gold_checks": "Quality checks per annotator",
            "claim_hours": "Release unfinished work after (hours)",
            "sought": "Label to find",
        }

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for field in self.fields.values():
            field.show_hidden_initial = True
        self.fields["annotators_per_list"].label = f"Annotators per {self.instance.unit}"
        self.fields["sought"].queryset = self.instance.labels.filter(  # type: ignore[attr-defined]
            Q(archived=False, merged_into=None) | Q(id=self.instance.sought_id or 0)
        )
        for name, text in HELP.items():
            self.fields[name].help_text = text.format(unit=self.instance.unit)

    @property
    def shown(self) -> dict[str, object]:
        """The values that the page had when it was drawn."""
        shown = {}
        for name, field in self.fields.items():
            with suppress(KeyError, forms.ValidationError):
                shown[name] = field.to_python(self.data[self[name].html_initial_name])
        return shown


@transaction.atomic
def _save(request: HttpRequest, layer: Layer, form: LayerForm, tags: list[Layer]) -> None:
    """Save a layer's settings. Its tags get only what changed, so deliberate differences stay."""
    names = [name for name in ("queued", *layers.SHARED_WITH_TAGS) if name in form.changed_data]
    tags = tags if names else []
    try:
        layers.update_layer(layer=layer, changes=form.cleaned_data, shown=form.shown)
    except Conflict:
        form.data = _rebased(form, layer_in(request, layer.project))
        raise
    for tag in tags:
        layers.update_layer(layer=tag, changes={name: form.cleaned_data[name] for name in names})
    also = f", also for {' and '.join(tag.name for tag in tags)}" if tags else ""
    messages.success(request, f"Saved{also}.")
    if "blind_percent" in names:
        for warning in filter(None, map(gate.blindness_warning, [layer, *tags])):
            messages.warning(request, warning)


def _rebased(form: LayerForm, now: Layer) -> dict[str, Any]:
    """The form's data after a conflict: what the person changed, over the present settings."""
    data = {}
    for field in LayerForm(instance=now):
        typed = field.name in form.changed_data
        data[field.name] = form[field.name].value() if typed else field.value()
        data[field.html_initial_name] = field.value()
    return data


def layers_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    layer, sent = layer_in(request, project), request.POST
    action = sent.get("action")
    form = LayerForm(sent if action == "save" else None, instance=layer_in(request, project))
    tags = layers.tags_beside(layer)
    ticked = tags if "tags_too" in sent else []
    with explained(request):
        if action == "add":
            name, kind = sent.get("name", ""), sent.get("kind", "")
            layer = layers.create_layer(project=project, name=name, kind=kind)
            messages.success(request, f"Added {layer.name}. Now give it labels.")
            return redirect(layer_url("labels", project.id, layer))
        if action == "delete":
            deletion.delete_layer(layer=layer, mark=sent.get("mark", ""))
            messages.success(request, f"Deleted {layer.name}.")
            return redirect("layers", project.id)
        if action == "queue-all":
            queue_in(request, [layer, *ticked], None)
            return redirect(layer_url("layers", project.id, layer))
        if form.is_valid():
            _save(request, layer, form, ticked)
            return redirect(layer_url("layers", project.id, layer))
    layer, own = layer_in(request, project), layer.name not in defaults.LAYERS
    context = {
        "project": project,
        "layer": layer,
        "form": form,
        "kinds": LayerKind.choices,
        "tag_names": [tag.name for tag in tags],
        "comes_with": [e for e in queue.handed_out(project) if layer in queue.page_layers(e)[1:]],
        "ranked": layer.tasks.filter(likelihood__isnull=False, queued=True, taken=0).count(),
        "own": own,
        "losses": own and deletion.losses(project.replays.all(), layer=layer),
    }
    return render(request, "projects/layers.html", context)

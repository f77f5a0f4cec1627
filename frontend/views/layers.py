"""A project's layers: adding and deleting them, and how the queue hands each out."""

from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotations.models import Layer
from annotations.models.layers import LayerKind
from annotations.services.accounts import access
from annotations.services.annotation import queue
from annotations.services.projects import defaults, deletion, layers
from frontend.requests import explained, layer_in, layer_url

HELP = {
    "annotators_per_list": "Agreement needs at least two.",
    "overlap_percent": "The share of {unit}s that go to that many people. The rest go to one.",
    "blind_percent": "The share of {unit}s given without pre-labels. Only blind work shows whether "
    "people agree by their own judgement.",
    "gold_checks": "Adjudicated {unit}s that are mixed, blind and unmarked, into each person's "
    "first ones, to score them.",
    "claim_hours": "Work without an edit for this long goes back to the queue. Its draft is kept.",
}


class LayerForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Layer
        fields = ("queued", *layers.SETTINGS)
        labels = {
            "queued": "Hand this layer out in the queue",
            "overlap_percent": "Overlap (%)",
            "blind_percent": "Blind (%)",
            "gold_checks": "Quality checks per annotator",
            "claim_hours": "Release unfinished work after (hours)",
        }

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for field in self.fields.values():
            field.show_hidden_initial = True
        self.fields["annotators_per_list"].label = f"Annotators per {self.instance.unit}"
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
def _save(layer: Layer, form: LayerForm, tags: list[Layer]) -> str:
    """The tags get only what this form changed, so that a difference made on purpose stays."""
    layers.update_layer(layer=layer, changes=form.cleaned_data, shown=form.shown)
    shared = {n: form.cleaned_data[n] for n in layers.SHARED_WITH_TAGS if n in form.changed_data}
    if not (shared and tags):
        return "Saved."
    for tag in tags:
        layers.update_layer(layer=tag, changes=shared)
    return f"Saved, also for {' and '.join(tag.name for tag in tags)}."


def layers_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    layer, sent = layer_in(request, project), request.POST
    action = sent.get("action")
    form = LayerForm(sent if action == "save" else None, instance=layer_in(request, project))
    tags = queue.sitting(layer)[1:]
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
            games = queue.queue_only(layer=layer, replay_ids=None)
            messages.success(request, f"The queue now offers all {games:,} games.")
            return redirect(layer_url("layers", project.id, layer))
        if form.is_valid():
            messages.success(request, _save(layer, form, tags if "tags_too" in sent else []))
            return redirect(layer_url("layers", project.id, layer))
    if form.is_valid():  # It was refused as stale, so show what holds now.
        form = LayerForm(instance=layer_in(request, project))
    own = layer.name not in defaults.LAYERS
    context = {
        "project": project,
        "layer": layer,
        "form": form,
        "kinds": LayerKind.choices,
        "tag_names": [tag.name for tag in tags],
        "comes_with": [e for e in queue.handed_out(project) if layer in queue.sitting(e)[1:]],
        "own": own,
        "losses": own and deletion.losses(project.replays.all(), layer=layer),
    }
    return render(request, "projects/layers.html", context)

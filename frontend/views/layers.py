"""A project's layers: adding and deleting them, and how the queue hands each out."""

from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotations.models import Layer
from annotations.models.layers import LayerKind
from annotations.services.accounts import access
from annotations.services.annotation import queue
from annotations.services.projects import defaults, deletion, layers
from frontend.requests import explained, layer_in, layer_url


class LayerForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Layer
        fields = ("queued", *layers.SETTINGS)
        labels = {
            "annotators_per_list": "Annotators for each",
            "overlap_percent": "Overlapped (%)",
            "blind_percent": "Blind (%)",
            "gold_checks": "Checks for a newcomer",
            "claim_hours": "A claim lapses after (hours)",
        }

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for field in self.fields.values():
            field.show_hidden_initial = True

    @property
    def shown(self) -> dict[str, object]:
        """The values that the page had when it was drawn."""
        shown = {}
        for name, field in self.fields.items():
            with suppress(KeyError, forms.ValidationError):
                shown[name] = field.to_python(self.data[self[name].html_initial_name])
        return shown


def layers_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    layer, sent = layer_in(request, project), request.POST
    action = sent.get("action")
    form = LayerForm(sent if action == "save" else None, instance=layer_in(request, project))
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
            layers.update_layer(layer=layer, changes=form.cleaned_data, shown=form.shown)
            messages.success(request, "Saved.")
            return redirect(layer_url("layers", project.id, layer))
    if form.is_valid():  # It was refused as stale, so show what holds now.
        form = LayerForm(instance=layer_in(request, project))
    own = layer.name not in defaults.LAYERS
    context = {
        "project": project,
        "layer": layer,
        "form": form,
        "kinds": LayerKind.choices,
        "own": own,
        "losses": own and deletion.losses(project.replays.all(), layer=layer),
    }
    return render(request, "projects/layers.html", context)

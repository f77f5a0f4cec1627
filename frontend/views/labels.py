"""Editing a layer's label set."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse

from annotations.models import Layer
from annotations.services import access
from annotations.services.projects import labels
from frontend.requests import explained, layer_in, number, opens_first_layer


@opens_first_layer
def label_set(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    layer = layer_in(request, project)
    if request.method == "POST":
        with explained(request):
            messages.success(request, _change(layer, request.POST))
            page = reverse("labels", args=[project.id])
            return redirect(f"{page}?layer={layer.name}&saved={number(request.POST, 'label')}")
    current = labels.LabelSet.of(layer)
    retired = [
        (label, label.merged_into_id and current.resolve(label.id))
        for label in current.by_id.values()
        if label not in current.active
    ]
    # A form that was refused comes back as it was typed.
    sent, action = request.POST, request.POST.get("action")
    refused = action == "save" and number(sent, "label")
    context = {
        "project": project,
        "layer": layer,
        "labels": current.active,
        "rows": [(label, sent if label.id == refused else label) for label in current.active],
        "new": action == "create" and sent,
        "merging": action == "merge" and [number(sent, "label"), number(sent, "into")],
        "retired": retired,
        "keys": labels.keys_for(layer),
        "saved": number(request.GET, "saved") or number(request.POST, "label"),
    }
    return render(request, "projects/labels.html", context)


def _change(layer: Layer, form: QueryDict) -> str:
    typed = {name: form.get(name, "") for name in ("name", "colour", "key", "description")}
    action = form.get("action")
    if action == "create":
        label = labels.create_label(
            layer=layer,
            name=typed["name"],
            key=typed["key"] or None,
            description=typed["description"],
        )
        return f"Added {label.name}."
    label = labels.label_in(layer.project, number(form, "label"))
    if action == "merge":
        into = labels.label_in(layer.project, number(form, "into"))
        labels.merge_label(label=label, into=into)
        return f"{label.name} now counts as {into.name}."
    if action == "archive":
        labels.update_label(label=label, changes={"archived": True})
        return f"Archived {label.name}. Work that uses it is unchanged."
    if action == "restore":
        unmerged = labels.merge_label(label=label, into=None)
        key = labels.update_label(label=unmerged, changes={"archived": False}).key
        return f"{label.name} is in use again, {f'on key {key}' if key else 'with no key'}."
    shown = {name: form[f"shown-{name}"] for name in typed if f"shown-{name}" in form}
    return f"Saved {labels.update_label(label=label, changes=typed, shown=shown).name}."

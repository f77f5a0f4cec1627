"""The shapes of the agreement API's answers, for the OpenAPI schema."""

from typing import Any

from rest_framework import serializers as s

from annotations.agreement import BASES
from annotations.agreement.documents import MEASURES


def _shape(name: str, *estimates: str, **fields: Any) -> Any:
    """A serializer in which each estimate `x` is `x`, `x_interval` and `x_reason`."""
    for key in estimates:
        fields[key] = s.FloatField(allow_null=True)
        fields[f"{key}_interval"] = s.ListField(
            child=s.FloatField(), allow_null=True, help_text="95%, from resampling games."
        )
        fields[f"{key}_reason"] = s.CharField(allow_null=True, help_text="Why it is undefined.")
    return type(f"{name}Serializer", (s.Serializer,), fields)


def _of(kind: Any, names: str, **options: Any) -> dict[str, Any]:
    return {name: kind(**options) for name in names.split()}


def _matches(name: str, names: str, **fields: Any) -> Any:
    fields |= _of(s.CharField, names) | _of(s.IntegerField, "lists actions")
    shape = _shape(name, "cohen_kappa", "boundary_f1", observed_agreement=s.FloatField(), **fields)
    return shape(many=True)


def _summary() -> dict[str, Any]:
    counts = _of(s.IntegerField, "list_count games actions")
    return counts | _of(s.CharField, "band reason", allow_null=True)


def _basis() -> s.ChoiceField:
    return s.ChoiceField(BASES)


_Label = _shape("LabelAgreement", "fleiss_kappa", label=s.CharField(), share=s.FloatField())
_Confusion = _shape(
    "Confusion", **_of(s.CharField, "first second"), actions=s.IntegerField(), share=s.FloatField()
)
_Section = _shape(
    "AgreementSection",
    *MEASURES,
    **_summary(),
    labels=_Label(many=True),
    confusions=_Confusion(many=True),
    pairs=_matches("PairAgreement", "first second"),
    annotators=_matches("AnnotatorAgreement", "annotator"),
)
_List = _shape(
    "ListAgreement",
    replay=s.CharField(),
    player=s.IntegerField(),
    basis=_basis(),
    annotators=s.ListField(child=s.CharField()),
    fleiss_kappa=s.FloatField(allow_null=True),
    **_of(s.IntegerField, "list_id actions", allow_null=True),
    **_of(s.CharField, "band reason", allow_null=True),
)
REPORT = _shape(
    "Agreement",
    *MEASURES,
    "prelabel_gap",
    **_summary(),
    basis=_basis(),
    left_out=s.IntegerField(help_text="Submissions made after seeing others' labels."),
    by_basis=s.DictField(child=_Section()),
    gold=_matches("GoldAgreement", "annotator", basis=_basis(), gold_check=s.BooleanField()),
    lists=_List(many=True),
)
ROUND = _shape(
    "GuideAgreement",
    "fleiss_kappa",
    basis=_basis(),
    **_of(s.IntegerField, "guide_version list_count"),
)
_Place = _shape(
    "Place",
    **_of(s.IntegerField, "start end"),
    labels=s.DictField(child=s.CharField(), help_text="By annotator; gold's key is empty."),
    cuts=s.ListField(child=s.CharField(allow_blank=True), help_text="Who drew this boundary."),
)
DIFFERENCES = _shape(
    "ListDifferences",
    replay=s.CharField(),
    **_of(s.IntegerField, "player list_id differences"),
    places=_Place(many=True),
)

"""The rows of an agreement report, from which its JSON and the API's schema are derived.

In JSON, each estimate `x` is `x`, `x_interval` and `x_reason`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Annotated, Any, TypedDict, get_args, get_origin, get_type_hints

from annotations.agreement.measures import Estimate

OTHER_KIND = Estimate(None, reason="It is not measured in this kind of layer.")
Units = Annotated[int, "The units that were compared: actions, marked seconds or players."]
Basis = Annotated[str, "blind, prelabelled, mixed or unknown."]


@dataclass(frozen=True)
class ListAgreement:
    replay: str
    player: int
    list_id: int | None
    basis: Basis
    annotators: Sequence[str]
    actions: int | None = None
    observed_agreement: float | None = None
    fleiss_kappa: float | None = None
    band: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class LabelAgreement:
    label: str
    share: float
    observed_agreement: Annotated[float, "How often a use of it is the other person's too."]
    fleiss_kappa: Estimate
    whole_game_kappa: Estimate = OTHER_KIND
    episode_f1: Estimate = OTHER_KIND


@dataclass(frozen=True)
class Confusion:
    """A unit counts once for each pair of people; `share` is of all such."""

    first: str
    second: str
    actions: Units
    share: float


@dataclass(frozen=True, kw_only=True)
class Match:
    """One side's labels against the other's, on the lists that both did."""

    lists: int
    actions: Units
    observed_agreement: float | None
    cohen_kappa: Estimate
    boundary_f1: Estimate = OTHER_KIND
    episode_f1: Estimate = OTHER_KIND


@dataclass(frozen=True)
class PairAgreement(Match):
    first: str
    second: str


@dataclass(frozen=True)
class AnnotatorAgreement(Match):
    annotator: str


@dataclass(frozen=True)
class GoldAgreement(AnnotatorAgreement):
    """With `gold_check`, the person's work came after the gold, so it had no part in it."""

    basis: Basis
    gold_check: bool


@dataclass(frozen=True)
class GuideAgreement:
    """Agreement on the work that was done under one version of the guide."""

    guide_version: int
    basis: Basis
    list_count: int
    fleiss_kappa: Estimate


@dataclass(frozen=True, kw_only=True)
class Coefficients:
    fleiss_kappa: Estimate
    mean_fleiss_kappa: Estimate = OTHER_KIND
    whole_game_kappa: Estimate = OTHER_KIND
    krippendorff_alpha: Estimate = OTHER_KIND
    observed_agreement: Estimate = OTHER_KIND
    boundary_kappa: Estimate = OTHER_KIND
    boundary_f1: Estimate = OTHER_KIND
    episode_f1: Estimate = OTHER_KIND
    band: str | None = None
    reason: str | None = None
    list_count: int = 0
    games: int = 0
    actions: Units = 0


@dataclass(frozen=True)
class AgreementSection(Coefficients):
    labels: Sequence[LabelAgreement]
    confusions: Sequence[Confusion]
    pairs: Sequence[PairAgreement]
    annotators: Sequence[AnnotatorAgreement]


@dataclass(frozen=True)
class Agreement(Coefficients):
    """The measures are those of `basis`, which is blind if there is any blind work."""

    basis: Basis
    unit: Annotated[str, "action, second or player."]
    worst_label: LabelAgreement | None
    prelabel_gap: Estimate
    left_out: Annotated[
        int, "Submissions made after seeing others' labels or, once blind, a model's."
    ]
    replaced: Annotated[int, "Submissions for which their authors' newer ones count."]
    sought: Annotated[
        Mapping[str, int], "By label, the games that were queued as likely to have it."
    ]
    by_basis: Mapping[str, AgreementSection]
    gold: Sequence[GoldAgreement]
    lists: Sequence[ListAgreement]


_PARTS = {
    "": float | None,
    "_interval": Annotated[list[float] | None, "95%, from resampling games."],
    "_reason": Annotated[str | None, "Why it is undefined."],
}


def flat(value: Any) -> Any:
    """A result as JSON."""
    if isinstance(value, ListAgreement):  # There are thousands, and they hold no estimate.
        return dict(vars(value))
    if isinstance(value, list):
        return list(map(flat, value))
    if not (is_dataclass(value) or isinstance(value, dict)):
        return value
    result: dict[str, Any] = {}
    for key, one in (value if isinstance(value, dict) else vars(value)).items():
        if isinstance(one, Estimate):
            parts = one.value, one.interval and list(one.interval), one.reason
            result |= {key + suffix: part for suffix, part in zip(_PARTS, parts, strict=True)}
        else:
            result[key] = flat(one)
    return result


@cache
def flat_type(hint: Any) -> Any:
    """The type of what `flat` makes of a `hint`."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Sequence, Mapping):
        return origin[tuple(map(flat_type, parts))]
    if origin is UnionType:
        return flat_type(parts[0]) | parts[1]
    if not (isinstance(hint, type) and is_dataclass(hint)):
        return hint
    hints, keys = get_type_hints(hint, include_extras=True), dict[str, Any]()
    for field in fields(hint):
        own = _PARTS if field.type is Estimate else {"": flat_type(hints[field.name])}
        keys |= {field.name + suffix: part for suffix, part in own.items()}
    return TypedDict(hint.__name__, keys)  # type: ignore[operator]

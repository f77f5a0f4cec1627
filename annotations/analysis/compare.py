"""What sets two groups of players' games apart. docs/compare.md states the method."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, TypedDict

import numpy as np
from numpy.typing import NDArray

from annotations.analysis import effects
from annotations.analysis.measures import APM, SWING_PER, THEN, Block, Measure, Unit
from annotations.analysis.phrases import listed
from annotations.analysis.search import conditions as c
from annotations.replays import clock

if TYPE_CHECKING:
    from pandas import DataFrame

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

ALPHA = 0.05
_TOLD = 3
_EXAMPLES, _EXAMPLE_POOL = 2, 400
_MIX_GAP, _LENGTH_RATIO, _APM_RATIO = 0.2, 1.2, 1.15
_ERAS = {6: "6 starting workers", 12: "12 starting workers", 8: "8 starting workers"}


class CompareError(ValueError):
    """Groups that cannot be compared."""


class GameExample(TypedDict):
    group: Annotated[str, "a or b."]
    row: Annotated[int, "The game's place among those that were given."]
    value: float
    time: Annotated[float | None, "When to look."]


class Difference(TypedDict):
    measure: str
    topic: str
    unit: Unit
    a: Annotated[float, "The mean of the players' means; with APM held, at the same APM."]
    b: float
    effect: Annotated[float, "Hedges' g: a minus b, in standard deviations among players."]
    low: Annotated[float, "Its 95% interval, not corrected for the number of measures."]
    high: float
    p: Annotated[float, "After Holm's correction."]
    significant: bool
    players_a: Annotated[int, "Those to whom the measure applies."]
    players_b: int
    text: str
    source: Annotated[str, "“replay”, or whose labels were counted in how many games."]
    examples: list[GameExample]


class GroupSize(TypedDict):
    games: int
    players: int
    win_rate: Annotated[float | None, "Of the games that were won or lost."]


class Comparison(TypedDict):
    summary: Annotated[str, "What was found, or how many more games that would take."]
    a: GroupSize
    b: GroupSize
    players_in_both: int
    hold_apm: bool
    warnings: Annotated[list[str], "How else the groups differ, and limits of the result."]
    rows: Annotated[list[Difference], "The largest effect first."]


@dataclass(frozen=True)
class _Column:
    block: Block
    place: int
    source: str

    @property
    def measure(self) -> Measure:
        return self.block.measures[self.place]


def person_of(handle: str, name: str) -> str:
    """Who played: by handle, or by name where a file records none. Empty if anonymised."""
    return handle or ("" if re.fullmatch(r"(Player \d+)?", name) else f"name {name}")


def people_of(players: "DataFrame") -> Rows:
    """A number for each person. An anonymised player's game stands alone."""
    handles, names = (players[key].astype(object).fillna("").tolist() for key in ("handle", "name"))
    numbers: dict[str | int, int] = {}
    people = (person or row for row, person in enumerate(map(person_of, handles, names)))
    return np.array([numbers.setdefault(person, len(numbers)) for person in people], np.intp)


def compare(
    players: "DataFrame",
    blocks: Sequence[Block],
    a: Mask,
    b: Mask,
    hold_apm: bool = False,
    asked: tuple[c.Condition, c.Condition] = (c.AllOf(()), c.AllOf(())),
) -> Comparison:
    """Raises `CompareError`. `asked` has the conditions by which the groups were found, if any.

    `players` has replay, name, handle, race, opponent_race, result, era and seconds, and a row for
    each column of the blocks, of which the first is `measures.game_block`.
    """
    given = a | b
    a, b = (mask & ~_unlabelled(blocks, one) for mask, one in zip((a, b), asked, strict=True))
    for words, mask in (("first", a), ("second", b)):
        if not mask.any():
            raise CompareError(f"The {words} group has no games.")
    people = people_of(players)
    apm = blocks[0].values[[measure.name for measure in blocks[0].measures].index(APM)]
    warnings = list(_warnings(players, apm, a, b, hold_apm))
    if unknown := np.count_nonzero(given & ~a & ~b):
        warnings.append(f"Games that lack the labels asked about are left out: {unknown:,}.")
    in_a, in_b = np.unique(people[a]), np.unique(people[b])
    units = people
    if len(np.union1d(in_a, in_b)) == 1:
        units = np.arange(len(people))
        warnings.append("All games are one player's, so the results hold for that player alone.")
    elif min(len(in_a), len(in_b)) < effects.MIN_PLAYERS:
        warnings.append(
            f"A group has under {effects.MIN_PLAYERS} players, too few to test, so little or "
            "nothing can be significant. The effects still show how far apart the groups are."
        )
    design = effects.Grouping(
        units, players["replay"].factorize()[0], a, b, [apm, np.log1p(apm)] if hold_apm else []
    )
    found = [
        (_Column(block, place, source), estimate)
        for block, source in ((block, _source(block, a | b)) for block in blocks)
        for place, values in enumerate(design.means(block.values))
        if (estimate := design.estimate(values))
    ]
    estimates = [estimate for _, estimate in found]
    adjusted = effects.holm(effects.p_values(estimates)).tolist()
    pools = [
        np.random.default_rng(0).permutation(np.flatnonzero(m))[:_EXAMPLE_POOL] for m in (a, b)
    ]
    rows = [
        _difference(column, estimate, interval, p, pools)
        for (column, estimate), interval, p in zip(
            found, effects.intervals(estimates).tolist(), adjusted, strict=True
        )
    ]
    rows.sort(key=lambda row: -abs(row["effect"]))
    sizes = [len(np.unique(units[mask])) for mask in (a, b)]
    chosen_by = [word for one in asked for word in _words(one)]
    telling = [row for row in rows if not any(word.search(row["measure"]) for word in chosen_by)]
    summary = _findings(telling) or _shortfall(sizes, len(rows), by_player=units is people)
    if any(row["significant"] for row in rows):
        summary = summary.replace("Nothing", "Nothing but how they were chosen")
    return Comparison(
        summary=" ".join([summary, *_swings(blocks, asked[0], units, a)]),
        a=GroupSize(games=int(a.sum()), players=len(in_a), win_rate=_win_rate(players, a)),
        b=GroupSize(games=int(b.sum()), players=len(in_b), win_rate=_win_rate(players, b)),
        players_in_both=len(np.intersect1d(in_a, in_b)),
        hold_apm=hold_apm,
        warnings=warnings,
        rows=rows,
    )


def _unlabelled(blocks: Sequence[Block], asked: c.Condition) -> Mask:
    """The games that meet a condition against a label only for lack of labels."""
    found = np.zeros(blocks[0].values.shape[1], np.bool_)
    for test, _ in set(c.tests_in(asked)) - set(c.tests_in(asked, negated=False)):
        for block in blocks:
            if block.sources is not None and block.layer == getattr(test, "layer", ""):
                found |= [not source for source in block.sources]
                found |= block.lacked.get(getattr(test, "name", ""), False)
    return found


def _words(asked: c.Condition) -> Iterator[re.Pattern[str]]:
    """What is in the names of the measures that only restate how a group was chosen."""
    for test, opponent in c.tests_in(asked):
        match test:
            case c.Is("result"):
                yield re.compile(SWING_PER)
            case c.Happened(name=word) | c.Had(quantity=word) | c.Is("opening", word):
                if word and not opponent:
                    yield re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.IGNORECASE)


def _swings(blocks: Sequence[Block], asked: c.Condition, units: Rows, a: Mask) -> Iterator[str]:
    """For each episode that A was chosen by, how the win chance moved while it lasted."""
    wanted = {
        f"{SWING_PER}{test.name} ({test.layer})": test.name
        for test, opponent in c.tests_in(asked, negated=False)
        if isinstance(test, c.Happened) and not opponent
    }
    for block in blocks:
        for measure, values in zip(block.measures, block.values, strict=True):
            if measure.name in wanted:
                known = a & ~np.isnan(values)
                _, unit = np.unique(units[known], return_inverse=True)
                means = np.bincount(unit, values[known]) / np.bincount(unit)
                if len(means) >= effects.MIN_PLAYERS:
                    mean, half = means.mean(), effects.margin(means)
                    yield (
                        f"During {wanted[measure.name]}, A's win chance moved by {mean:+.1f} "
                        f"points on average (95%: {mean - half:+.1f} to {mean + half:+.1f})."
                    )


def _win_rate(players: "DataFrame", group: Mask) -> float | None:
    wins, losses = (int((players["result"][group] == one).sum()) for one in ("win", "loss"))
    return wins / (wins + losses) if wins + losses else None


def _findings(rows: Sequence[Difference]) -> str:
    """The largest significant difference of each topic, since a topic's measures go together."""
    found = [row for row in rows if row["significant"]]
    plain = [row for row in found if THEN not in row["measure"]] or found
    leading = {row["topic"]: row for row in reversed(plain)}
    parts = []
    for row in [row for row in plain if leading[row["topic"]] is row][:_TOLD]:
        shown = Measure(row["measure"], row["topic"], row["unit"]).shown
        name = row["measure"].removesuffix(f" ({row['topic']})")
        name = name[0].lower() + name[1:] if name[1:2].islower() else name
        parts.append(f"{name} ({shown(row['a'])} against {shown(row['b'])})")
    return f"A differs from B most in {listed(parts)}." if parts else ""


def _shortfall(sizes: Sequence[int], tested: int, by_player: bool) -> str:
    unit = "players" if by_player else "games"
    for words, effect in (("large", 0.8), ("moderate", 0.5), ("small", 0.2)):
        needed = effects.needed(effect, ALPHA / max(tested, 1))
        # Unequal groups tell as much as two of their harmonic mean.
        if 2 / sum(1 / size for size in sizes) < needed:
            more = sum(max(needed - size, 0) for size in sizes)
            whose = ", of other players" * by_player
            return (
                f"Nothing clearly sets A apart from B. To show a {words} difference takes about "
                f"{needed:,} {unit} in each group: {more:,} more game{'s' * (more > 1)}{whose}."
            )
    return "Nothing sets A apart from B, and these games are enough to show a small difference."


def _difference(
    column: _Column, estimate: effects.Estimate, interval: list[float], p: float, pools: list[Rows]
) -> Difference:
    measure = column.measure
    return Difference(
        measure=measure.name,
        topic=measure.topic,
        unit=measure.unit,
        a=estimate.a,
        b=estimate.b,
        effect=estimate.effect,
        low=interval[0],
        high=interval[1],
        p=p,
        significant=p < ALPHA,
        players_a=estimate.players_a,
        players_b=estimate.players_b,
        text=f"{measure.name}: {measure.shown(estimate.a)} in A, {measure.shown(estimate.b)} in B",
        source=column.source,
        examples=list(_examples(column, estimate, pools)),
    )


def _examples(
    column: _Column, estimate: effects.Estimate, pools: list[Rows]
) -> Iterator[GameExample]:
    """Games that show the difference clearly, without being outliers."""
    lean = np.sign(estimate.effect) * estimate.spread / 2
    targets = estimate.a + lean, estimate.b - lean
    for group, pool, target in zip("ab", pools, targets, strict=True):
        values = column.block.values[column.place, pool]
        distance = abs(values - target)
        if target == max(targets):
            distance[values == 0] = np.nan
        for place in np.argsort(distance, kind="stable")[:_EXAMPLES]:
            if not np.isnan(distance[place]):
                row = int(pool[place])
                time = column.block.time(column.place, row)
                shown = None if np.isnan(time) else round(time, 1)
                yield GameExample(group=group, row=row, value=float(values[place]), time=shown)


def _source(block: Block, used: Mask) -> str:
    if block.sources is None:
        return "replay"
    counts = Counter(s for s, use in zip(block.sources, used.tolist(), strict=True) if use and s)
    return ", ".join(f"{source} ({count:,})" for source, count in counts.most_common())


def _warnings(
    players: "DataFrame", apm: NDArray[np.float32], a: Mask, b: Mask, hold_apm: bool
) -> Iterator[str]:
    own, other = (players[key].astype(object).fillna("") for key in ("race", "opponent_race"))
    matchups = own.str[:1] + "v" + other.str[:1].replace("", "?")
    eras = players["era"].astype(object).map(_ERAS).fillna("other starts")
    for what, verb, values in (("matchup", "are", matchups), ("era", "have", eras)):
        codes, names = values.factorize()
        first, second = (np.bincount(codes[m], minlength=len(names)) / m.sum() for m in (a, b))
        if abs(first - second).sum() / 2 > _MIX_GAP:
            most = int(abs(first - second).argmax())
            yield (
                f"The groups differ in {what}: {first[most]:.0%} of A's games and "
                f"{second[most]:.0%} of B's {verb} {names[most]}."
            )
    if eras[a | b].nunique() > 1:
        yield "Timings are not comparable: these games start with different numbers of workers."
    seconds = players["seconds"].to_numpy(float)
    short, long = sorted(lengths := [float(np.median(seconds[m])) for m in (a, b)])
    if long > _LENGTH_RATIO * short:
        medians = " against ".join(map(clock, lengths))
        yield f"The groups differ in length: the median game lasts {medians}."
    known = [apm[m & ~np.isnan(apm)] for m in (a, b)]
    if hold_apm and all(len(values) for values in known):
        (low_a, high_a), (low_b, high_b) = (np.percentile(values, [10, 90]) for values in known)
        if high_a < low_b or high_b < low_a:
            yield "Few players of A and B are equally fast, so values at the same APM are a guess."
    elif all(len(values) for values in known):
        slow, fast = sorted(rates := [float(np.median(values)) for values in known])
        if fast > _APM_RATIO * slow:
            yield (
                f"The groups differ in median raw APM: {rates[0]:.0f} against {rates[1]:.0f}. "
                "Hold APM fixed to see what sets them apart beyond speed."
            )

"""The habits that the report can name, in a player's words."""

from dataclasses import dataclass
from typing import Literal

from annotations.replays import clock
from models_ml.league.economy import WORKER_MINUTES
from models_ml.league.measuring import SECOND

Unit = Literal["seconds", "clock", "a minute", "share", "number"]
BOOSTS = {"Protoss": "Chrono Boosts", "Terran": "MULEs", "Zerg": "larva injects"}


@dataclass(frozen=True)
class Habit:
    """`finding` holds {value}. A second habit of one `theme` is named only for want of others."""

    feature: str
    theme: str
    better: Literal[-1, 1]
    unit: Unit
    title: str
    finding: str
    advice: str

    def on_clock(self, value: float, loops_per_second: float) -> float:
        """Features are in real time, but a player thinks in the time that their game showed."""
        pace = SECOND / loops_per_second
        return value * {"seconds": pace, "clock": pace, "a minute": 1 / pace}.get(self.unit, 1)

    def shown(self, value: float) -> str:
        if self.unit == "clock":
            return clock(value)
        if self.unit == "share":
            return f"{value:.0%}"
        if self.unit == "number":
            return f"{value:,.0f}"
        digits = 0 if value >= 10 else 1 if value >= 1 or self.unit == "a minute" else 2
        return f"{value:.{digits}f}{' s' if self.unit == 'seconds' else ''}"

    def said(self, value: float, race: str, minutes: float, loops_per_second: float) -> str:
        until = clock(min(WORKER_MINUTES, minutes) * 60 * SECOND / loops_per_second)
        boosts = BOOSTS.get(race, "economy abilities")
        return self.finding.format(value=self.shown(value), until=until, boosts=boosts)


HABITS = (
    Habit(
        "worker_interval", "workers", -1, "seconds", "Keep making workers",
        "A worker every {value} up to {until}",
        "Unless you mean to go all in, start the next worker before you do anything else.",
    ),
    Habit(
        "blocked_game", "supply", -1, "share", "Stay ahead of supply",
        "Supply blocked {value} of the time",
        "Look at your supply after each round of units, and build more before you need it.",
    ),
    Habit(
        "minerals_p50", "spending", -1, "number", "Spend your minerals",
        "Typically {value} minerals unspent",
        "When the bank grows although everything is producing, add production or a base.",
    ),
    Habit(
        "second_base", "bases", -1, "clock", "Expand sooner",
        "On one base until {value}",
        "Practise one opening with an early second base, and learn what it must scout to be safe.",
    ),
    Habit(
        "boost_rate", "boosts", 1, "a minute", "Spend your energy on the economy",
        "{value} {boosts} a minute",
        "Make it the first step of every round of production, so that energy never piles up.",
    ),
    Habit(
        "train_gap_p95", "production", -1, "seconds", "Never let production stop",
        "The longer breaks in training last {value}",
        "Return to production on a steady beat, also while the army is moving or fighting.",
    ),
    Habit(
        "train_by_hotkey", "hotkeys", 1, "share", "Produce from control groups",
        "{value} of training is done by control group",
        "Keep town halls and production on hotkeys, and train without looking at them.",
    ),
    Habit(
        "groups_used", "hotkeys", 1, "number", "Use more control groups",
        "Control groups in regular use: {value}",
        "Add one at a time: town halls, production, main army, then casters or harassment.",
    ),
    Habit(
        "army_by_hotkey", "hotkeys", 1, "share", "Keep the army on hotkeys",
        "{value} of army orders go by control group",
        "Add new units to a group as they arrive, so that one key reaches them from anywhere.",
    ),
    Habit(
        "look_delay_p50", "pace", -1, "seconds", "Act as soon as you look",
        "{value} from a camera move to an action",
        "Decide what you will do there before you move the camera.",
    ),
    Habit(
        "idle_share", "pace", -1, "share", "Watch less, do more",
        "Pauses of over two seconds take {value} of the game",
        "When nothing is urgent, run a fixed loop: workers, supply, army, upgrades, minimap.",
    ),
    Habit(
        "home_switch_rate", "pace", 1, "a minute", "Split your attention",
        "{value} switches a minute between army and base",
        "Give the army one order, do one job at home, and come back.",
    ),
    Habit(
        "jump_rate", "pace", 1, "a minute", "Jump, don't scroll",
        "{value} camera jumps a minute",
        "Get around by camera hotkeys, the minimap and double-tapped control groups.",
    ),
    Habit(
        "first_scout", "scouting", -1, "clock", "Scout earlier",
        "No worker is sent to scout before {value}",
        "Make the scout a fixed step of your opening, and know what it should look for.",
    ),
)  # fmt: skip

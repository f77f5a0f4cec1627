"""What every project starts with: three layers, each with its labels and a guide to them."""

from annotations.segments import EPISODES, SEGMENTS, TAG

# The segmentation paper's ten. Name, colour, key, description.
LABELS = [
    ("TRAIN", "#0077bb", "1", "Make a unit: train, warp in, morph a larva or a unit."),
    ("BUILD", "#ee9933", "2", "Place a building or an add-on."),
    (
        "UPGRADE",
        "#882255",
        "3",
        "Raise a weapon, armour or shield level; turn a building into a better one (Lair, "
        "Orbital Command, Warp Gate).",
    ),
    ("RESEARCH", "#6655cc", "4", "Any other technology (Stimpack, Blink)."),
    (
        "USE ABILITY",
        "#dd77bb",
        "5",
        "Spells and special abilities: inject, MULE, Chrono Boost, siege, burrow, repair, creep "
        "tumour, cancel.",
    ),
    ("HOTKEY ASSIGN", "#8a8f98", "6", "Set or add to a control group."),
    ("MINE", "#55bbee", "7", "Send workers to minerals or gas; return cargo."),
    ("ATTACK", "#cc3311", "8", "An attack order; a right click on an enemy."),
    (
        "RALLY POINT",
        "#ccbb44",
        "9",
        "A rally order; a right click with landed buildings or eggs selected.",
    ),
    ("MOVE", "#009988", "0", "Move, patrol, stop, hold, lift, land; any other right click."),
]

# For the labels that a team adds.
SPARE_COLOURS = ["#117733", "#aa4499", "#996633", "#99cc66", "#ee8877", "#336677", "#aa99ee"]

GUIDE = """\
## What is a segment?

A segment is the selection that leads up to an order, plus the following orders with the same
purpose.

- A select takes the label of the order that it serves.
- A new selection or a new purpose starts a new segment.
- Neighbours may share a label and still be two segments.
- Every action belongs to exactly one segment.

## An example

| actions | label |
| --- | --- |
| Select Command Center; Train SCV; Train SCV | TRAIN |
| Select SCV ×6; right click on a Mineral Field | MINE |
| Select Command Center; right click on a Mineral Field | RALLY POINT |

## Close cases

- Pressing the hotkey that is already selected is no new selection.
- A select at the very end serves no order, and stays in the segment before it.
- Each ability is its own purpose: Creep Tumor and then Spawn Larva are two segments. Training or
  building several kinds of thing is one purpose.
- In a mixed selection, the more numerous decide what a right click is: RALLY POINT for
  Egg ×9, Roach, and MOVE for Roach ×9, Egg. Larvae and cocoons count as eggs.
- A right click on an enemy is ATTACK, unless only eggs or unarmed buildings are selected.
- Uprooting and rooting a crawler are MOVE, as lifting and landing are.

## When in doubt

Comment on the segment, so that an admin can settle the case in the next version of this guide.
"""

EPISODE_LABELS = [
    ("SCOUT", "#55bbee", "1", "Looks at the enemy's side, with one cheap unit or a scan."),
    ("HARASS", "#ee9933", "2", "Raids the enemy's bases with a small part of the army."),
    ("PUSH", "#cc3311", "3", "Attacks the enemy's bases with most of the army."),
    ("DEFEND", "#009988", "4", "Answers enemy units in or near their own bases."),
    ("SKIRMISH", "#aa4499", "5", "Fights away from both players' bases."),
]

EPISODE_GUIDE = """\
## What is an episode?

A stretch of game time in which one player does one thing. Most of a game is in no episode. Two
episodes may overlap if their labels differ, as when a drop goes in during a push.

| label | what counts | from | until |
| --- | --- | --- | --- |
| SCOUT | a worker, Overlord, Observer, hallucination, single cheap unit or scan, used mainly to see the enemy's side | the order that sends it | its last order there, its death or its recall; 10 s for a lone order or scan |
| HARASS | a small part of the army raiding the enemy's bases, above all the workers: a drop, a run-by, Reapers, Hellions, Oracles, Mutalisks | the first order into or near those bases | the raiders die or are pulled back |
| PUSH | most of the army attacking the enemy's bases; also cannons or bunkers built there | the order that sends the army across the map | it retreats or dies, or the game ends |
| DEFEND | answering enemy units in or near one's own bases | the first answering order or loss | the attackers die or leave |
| SKIRMISH | a fight with losses, away from both players' bases | the first attack order or loss | the last loss |

## Close cases

- An episode goes on through a pause of under 20 s.
- A Reaper or Adept is SCOUT while it only looks, and HARASS once it goes for workers.
- Chasing off a scouting worker or Overlord is not DEFEND.
- An army that moves about and meets nobody is in no episode.
"""  # noqa: E501

PLAN_LABELS = [
    ("CHEESE", "#aa4499", "q", "An early surprise, paid for with economy."),
    ("ALL-IN", "#cc3311", "w", "A normal opening, then no more workers, for one attack."),
    ("MACRO", "#0077bb", "e", "Keeps building the economy."),
]

PLAN_GUIDE = """\
## What is a plan?

Each player gets one plan for the whole game.

| plan | what counts |
| --- | --- |
| CHEESE | a surprise opening that costs economy before an expansion pays off: proxy buildings, a cannon rush, a very early pool, a worker rush |
| ALL-IN | a normal opening, after which the player stops making workers on one or two bases, to win with one attack |
| MACRO | the economy keeps growing, with or without pressure and harassment; also a player who only held off an early attack |
"""  # noqa: E501

NEW_GUIDE = "Say here what each label is for, and settle the close cases as they come up.\n"

LAYERS = {
    "actions": (SEGMENTS, LABELS, GUIDE),
    "episodes": (EPISODES, EPISODE_LABELS, EPISODE_GUIDE),
    "plan": (TAG, PLAN_LABELS, PLAN_GUIDE),
}
"""By name: the kind, the labels and the guide."""

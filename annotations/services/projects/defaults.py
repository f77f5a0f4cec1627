"""What a new project starts with: the segmentation paper's ten labels, and a guide to them."""

# Name, colour, key, description.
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

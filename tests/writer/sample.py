"""The sample game: Terran scouts, Zerg raids the workers, and Terran's push ends it."""

import random
from datetime import UTC, datetime

from annotations.replays.decode import layout as at
from annotations.replays.names import vocabulary
from tests.writer.bot import BASE_KEY, PRODUCTION_KEY, Bot
from tests.writer.script import Script

SAMPLE_LOOPS, STATS_LOOPS = 240, 160
NATURALS = {"Terran": (62, 34), "Zerg": (98, 126)}
FREE_BASES = (30, 78), (130, 82), (36, 128), (124, 36)
# From the main base, towards the middle of the map.
SITES = (9, 5), (7, 10), (12, 1), (2, 10), (13, 8), (-3, 9), (11, 13), (-7, 6), (16, 4), (5, 15)


class Side(Bot):
    """A bot that keeps its economy going in steps, while the story moves its army."""

    def __init__(self, actor, enemy, seed):
        super().__init__(actor, enemy, random.Random(seed))
        self.plan = [step for step in self.plan if step[1] != self.scout]
        self.natural, self.sites, self.eggs = NATURALS[actor.race], list(SITES), []
        self.away, self.reported, self.worker_due, self.army_due = [], 1, 0, 90
        self.fields = {actor.start: actor.minerals, self.natural: field(actor.script, self.natural)}
        actor.camera(*actor.start).select(actor.base).hotkey(BASE_KEY)
        actor.right_click(actor.minerals[3])

    def site(self, type_id):
        if type_id == self.me.base.type or vocabulary.unit(type_id)[0] == "Command Center":
            return self.natural
        (x, y), sign = self.sites.pop(0), -1 if self.zerg else 1
        return self.me.start[0] + sign * x, self.me.start[1] + (y if not self.zerg else 12 - y)

    def add_supply(self, type_id):
        if self.zerg or len(self.sites) > 2:
            super().add_supply(type_id)
        self.supply_made += 4

    def train(self, type_id, key, roll, number=1):
        first = len(self.me.script.units)
        super().train(type_id, key, roll, number)
        for unit in self.me.script.units[first:]:
            if unit.type == "Egg":
                hatched = self.me.loop + round(12 * self.me.script.loops_per_second)
                fields = unit.index, 1, set(), *self.me.script.cells(unit), set(), set()
                self.me.script.tracked.append((hatched, at.DIED, fields))

    def report(self, loop):
        workers, soldier = len(self.workers) + len(self.away), 0.5 if self.zerg else 1
        used, value = workers + int(len(self.army) * soldier), int(len(self.army) * soldier * 50)
        bank = int(self.rng.uniform(40, 160) + (loop / 12 if self.zerg else 0))
        made = max(self.supply_made, used + 2)
        self.me.report(bank, bank // 4, workers * 48, workers, used, made, value, loop)

    def until(self, second, busy=False):
        """Play on at home. Who is `busy` with a fight does nothing else."""
        me, rng = self.me, self.rng
        while True:
            while self.reported < me.loop:
                self.report(self.reported)
                self.reported += STATS_LOOPS
            for arrival in [arrival for arrival in self.coming if arrival[0] < me.loop - 20]:
                self.coming.remove(arrival)
                arrival[1].append(arrival[2])
            if me.seconds >= second:
                return me
            me.loop += rng.randint(8, 22)
            if busy or second - me.seconds < 3:
                continue
            if me.seconds > self.plan[0][0]:
                _, task, *arguments = self.plan.pop(0)
                task(*arguments)
            elif me.seconds > self.worker_due:
                self.worker_due = me.seconds + (12 if me.seconds < 170 else 7)
                self.train_worker()
            elif me.seconds > self.army_due and PRODUCTION_KEY in me.groups:
                self.army_due = me.seconds + (17 if me.seconds < 170 or self.zerg else 12)
                self.train(self.soldier, BASE_KEY if self.zerg else PRODUCTION_KEY, self.army, 2)
            else:
                rng.choices((self.glance, self.fidget, self.cast), (4, 3, 0.3))[0]()

    def glance(self):
        self.me.camera(*self.near(self.rng.choice((self.me.start, self.natural)), 5))

    def fidget(self):
        self.me.recall(BASE_KEY).recall(self.rng.choice(list(self.me.groups)))

    def send(self, units, point, key, attack=False):
        """Box the units where they stand, and give them an order."""
        me = self.me
        if me.groups.get(key) != sorted(units, key=lambda unit: unit.tag):
            me.camera(units[0].x, units[0].y).select(*units).hotkey(key)
        me.recall(key).camera(*point)
        me.order("Attack", point) if attack else me.right_click(point)
        for unit in units:
            unit.x, unit.y = self.near(point, 2.5)

    def kill(self, side, roll, killer, place=None):
        """One of the other side's units dies, at `place` or where it stands."""
        victim = roll.pop()
        victim.x, victim.y = self.near(place, 2) if place else (victim.x, victim.y)
        side.me.lose(victim, killer=self.me, by=killer)


def field(script, base):
    x, y = base
    script.unit("VespeneGeyser", 0, (x + 7, y - 3))
    return [script.unit("MineralField", 0, (x - 4 + i, y - 7)) for i in range(8)]


def sample_game():
    script = Script(map_name="Sample game (scripted)", played_at=datetime(2025, 1, 1, tzinfo=UTC))
    blue = script.player("Scripted Terran", "Terran", result=1)
    red = script.player("Scripted Zerg", "Zerg", result=2)
    overlord = script.unit("Overlord", red.number, red.start)
    for base in FREE_BASES:
        field(script, base)
    terran, zerg = Side(blue, red, 1), Side(red, blue, 2)

    def both(second, busy=False):
        terran.until(second, busy)
        zerg.until(second, busy)

    def seen(second, *units):
        loop = round(second * script.loops_per_second)
        if loop % SAMPLE_LOOPS < 2 * script.loops_per_second:
            script.sample(units, loop - loop % SAMPLE_LOOPS)

    zerg.send([overlord], (70, 52), 9)
    _scout(terran, both)
    _raid(terran, zerg, both, seen)
    _push(terran, zerg, both, seen)
    red.leave()
    blue.loop = red.loop
    return script.to_bytes()


def _scout(terran, both):
    both(45)
    terran.away.append(terran.workers.pop())
    terran.send(terran.away, (120, 122), 2)
    for second, point in ((85, (133, 119)), (89, (136, 131)), (93, (122, 136)), (97, (104, 130))):
        both(second)
        terran.send(terran.away, point, 2)
    both(104)
    terran.me.recall(2).right_click(terran.me.minerals[0])
    both(145)
    terran.me.groups.pop(2)
    terran.workers.append(terran.away.pop())


def _raid(terran, zerg, both, seen):
    both(190)
    minerals, raiders = (31, 27), zerg.army[:8]
    for unit in raiders:
        unit.x, unit.y = zerg.near(zerg.me.start, 4)
    zerg.send(raiders, (26, 48), 2)
    both(214)
    zerg.send(raiders, minerals, 2)
    both(219)
    guards = terran.army[:]
    for unit in guards:
        unit.x, unit.y = terran.near(terran.between(0.2), 2)
    for second in range(220, 240, 2):
        zerg.send(raiders, zerg.near(minerals, 3), 2, attack=True)
        if second < 234:
            zerg.kill(terran, terran.workers, raiders[0], minerals)
        if second >= 222:
            terran.send(guards, (36, 30), 1, attack=True)
        if second >= 228:
            zerg.army.remove(raiders[-1])
            terran.kill(zerg, raiders, guards[second % len(guards)])
            seen(second, *raiders, *guards)
        both(second + 2, busy=True)
    zerg.send(raiders, zerg.natural, 2)
    both(250)
    terran.send(guards, terran.between(0.2), 1)


def _push(terran, zerg, both, seen):
    both(312)
    marines, hatchery = terran.army[:], zerg.built["Hatchery"]
    for unit in marines:
        unit.x, unit.y = terran.near(terran.between(0.2), 2)
    terran.send(marines, (80, 88), 1, attack=True)
    zerg.send(zerg.workers[-8:], (98, 121), 3)
    zerg.me.right_click(zerg.fields[zerg.natural][4])
    drones = zerg.workers[-8:]
    del zerg.workers[-8:]
    zerg.away = drones
    for unit in zerg.army:
        unit.x, unit.y = zerg.near(zerg.me.start, 4)
    zerg.send(zerg.army, (102, 120), 1)
    both(330)
    terran.send(marines, (92, 112), 1, attack=True)
    both(341)
    for second in range(342, 380, 2):
        front = (93, 114) if zerg.army else (95, 119)
        terran.send(marines, terran.near(front, 1.5), 1, attack=True)
        if zerg.army:
            zerg.send(zerg.army, (95, 117), 1, attack=True)
            terran.army.remove(marines[-1])
            zerg.kill(terran, marines, zerg.army[0])
        seen(second, *marines, *zerg.army)
        for _ in range(min(3, len(zerg.army))):
            terran.kill(zerg, zerg.army, marines[0])
        if drones and not zerg.army:
            terran.kill(zerg, drones, marines[1], (98, 121))
        both(second + 2, busy=True)
    terran.kill(zerg, [hatchery], marines[0])
    terran.send(marines, (120, 126), 1, attack=True)
    both(388, busy=True)

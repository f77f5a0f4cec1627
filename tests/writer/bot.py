"""Plays one side of a plausible opening. A higher league acts faster and wastes less."""

from annotations.replays.names import vocabulary
from tests.writer.actor import WORKERS

# Supply, gas, production, the army's unit, a research, an upgrade, and the base's spell.
PLANS = {
    "Terran": ("SupplyDepot", "Refinery", "Barracks", "Marine",
               ("BarracksTechLab", "ShieldWall"), ("EngineeringBay", "TerranInfantryWeaponsLevel1"),
               ("OrbitalCommand", "Call Down MULE")),
    "Protoss": ("Pylon", "Assimilator", "Gateway", "Zealot",
                ("CyberneticsCore", "WarpGateResearch"), ("Forge", "ProtossGroundWeaponsLevel1"),
                ("Nexus", "Chrono Boost")),
    "Zerg": ("Overlord", "Extractor", "SpawningPool", "Zergling",
             ("SpawningPool", "zerglingmovementspeed"),
             ("EvolutionChamber", "ZergMeleeWeaponsLevel1"), ("Queen", "Spawn Larva")),
}  # fmt: skip
BASE_KEY, ARMY_KEY, PRODUCTION_KEY = 4, 1, 5


def _name(type_id):
    return vocabulary.unit(type_id)[0]


class Bot:
    def __init__(self, actor, enemy, rng):
        self.me, self.enemy, self.rng = actor, enemy, rng
        self.skill = (actor.league or 4) + rng.uniform(-0.4, 0.4)
        self.zerg = actor.race == "Zerg"
        self.workers, self.army, self.coming, self.built = list(actor.workers), [], [], {}
        self.caster, self.supply_made = None, 15
        supply, gas, production, self.soldier, research, upgrade, self.spell = PLANS[actor.race]
        # (second, what to do)
        self.plan = [
            (14, self.add_supply, supply), (30, self.build, production), (40, self.build, gas),
            (48, self.scout), (66, self.take_gas, gas), (75, self.get_caster),
            (85, self.build, research[0]), (100, self.build, actor.base.type),
            (110, self.add_supply, supply), (120, self.research, *research),
            (135, self.build, upgrade[0]), (170, self.research, *upgrade),
        ]  # fmt: skip
        self.plan += [(second, self.add_supply, supply) for second in range(190, 3600, 45)]

    def play(self, seconds):
        me, rng, sample = self.me, self.rng, 1
        me.camera(*me.start).select(me.base).hotkey(BASE_KEY)
        self.train_worker()
        me.select(*self.workers).right_click(rng.choice(me.minerals))
        me.select(me.base).right_click(rng.choice(me.minerals))
        while me.seconds < seconds:
            me.loop += int(rng.uniform(40, 240) / (1 + self.skill))
            for arrival in [arrival for arrival in self.coming if arrival[0] < me.loop - 20]:
                self.coming.remove(arrival)
                arrival[1].append(arrival[2])
            if me.seconds > self.plan[0][0] + 21 - 3 * self.skill:
                _, task, *arguments = self.plan.pop(0)
                task(*arguments)
            else:
                tasks = self.look, self.fidget, self.train_worker, self.mine
                late = self.train_army, self.cast, self.move_army, self.fight
                weights = 3, self.skill / 2, 2, 1, 3, 1, 2, 2 * (me.seconds > 140)
                rng.choices(tasks + late, weights)[0]()
            while sample < me.loop:
                self.report(sample)
                sample += 160

    def report(self, loop):
        workers, army = len(self.workers), len(self.army)
        bank = int(self.rng.uniform(0.5, 1.5) * (50 + loop / self.skill / 4))
        supply = workers + army, max(self.supply_made, workers + army)
        self.me.report(bank, bank // 4, workers * 50, workers, *supply, army * 50, loop)

    def near(self, point, spread=10):
        return tuple(part + self.rng.uniform(-spread, spread) for part in point)

    def between(self, share):
        pairs = zip(self.me.start, self.enemy.start, strict=True)
        return self.near([own + (other - own) * share for own, other in pairs], 5)

    def look(self):
        for _ in range(self.rng.randint(1, 1 + int(self.skill))):
            self.me.camera(*self.between(self.rng.random() ** 3))

    def fidget(self):
        self.me.recall(BASE_KEY).select(*self.rng.sample(self.workers, 3))

    def mine(self):
        self.me.select(self.rng.choice(self.workers))
        for _ in range(self.rng.randint(1, 3)):
            self.me.right_click(self.rng.choice(self.me.minerals))

    def train(self, type_id, key, roll, number=1):
        me = self.me
        me.recall(key)
        larvae = [me.make("Larva") for _ in range(number * self.zerg)]
        if larvae:
            me.at(me.seconds + 0.1).select(*larvae)
        me.order(_name(type_id))
        for _ in range(number - 1):
            me.again()
        for larva in larvae:
            me.morph(larva, "Egg")
        for _ in range(number):
            unit = me.make(type_id, self.near(me.start, 6), after=12)
            self.coming.append((me.loop + 12 * me.script.loops_per_second, roll, unit))

    def train_worker(self):
        if len(self.workers) < 70:
            self.train(WORKERS[self.me.race], BASE_KEY, self.workers)

    def train_army(self):
        if PRODUCTION_KEY in self.me.groups and self.me.seconds > 75 and len(self.army) < 80:
            key = BASE_KEY if self.zerg else PRODUCTION_KEY
            self.train(self.soldier, key, self.army, self.rng.randint(1, 3))

    def add_supply(self, type_id):
        self.supply_made += 8
        if self.zerg:
            self.train(type_id, BASE_KEY, [])
        else:
            self.build(type_id)

    def site(self, type_id):
        return self.near(self.between(0.08), 7)

    def build(self, type_id):
        me, name = self.me, _name(type_id)
        on_geyser = type_id == PLANS[me.race][1]
        spot = (me.geyser.x, me.geyser.y) if on_geyser else self.site(type_id)
        if name == "Tech Lab":
            me.recall(PRODUCTION_KEY).order(name)
        elif type_id == "SpawningPool" and type_id in self.built:
            return
        else:
            me.camera(*spot).select(self.rng.choice(self.workers))
            me.order(name, me.geyser if on_geyser else spot)
            me.right_click(self.rng.choice(me.minerals), queued=True)
        self.built[type_id] = me.make(type_id, spot, after=25, building=True)
        if type_id == PLANS[me.race][2]:
            me.at(me.seconds + 2).select(self.built[type_id]).hotkey(PRODUCTION_KEY)
            if not self.zerg:
                me.right_click(self.between(0.2))

    def scout(self):
        self.me.select(self.workers[0]).right_click(self.between(0.5))
        self.me.right_click(self.between(0.95), queued=True).hotkey(2)

    def take_gas(self, type_id):
        self.me.select(*self.workers[1:4]).right_click(self.built[type_id])

    def get_caster(self):
        me, type_id = self.me, self.spell[0]
        if type_id != "Nexus":
            me.recall(BASE_KEY).order(_name(type_id))
        if type_id == "OrbitalCommand":
            me.morph(me.base, type_id)
        self.caster = me.make(type_id) if self.zerg else me.base

    def cast(self):
        me = self.me
        if self.caster and self.rng.random() < self.skill / 7:
            target = self.rng.choice(me.minerals) if me.race == "Terran" else me.base
            me.select(self.caster).order(self.spell[1], target)

    def research(self, building, upgrade_id):
        self.me.select(self.built[building]).order(vocabulary.upgrade(upgrade_id))
        self.me.finish(upgrade_id, after=60)

    def gather_army(self):
        if self.me.groups.get(ARMY_KEY) != sorted(self.army, key=lambda unit: unit.tag):
            self.me.select(*self.army).hotkey(ARMY_KEY)
        else:
            self.me.recall(ARMY_KEY)

    def move_army(self):
        if self.army:
            self.gather_army()
            self.me.right_click(self.between(0.35))
            for _ in range(self.rng.randint(0, int(self.skill))):
                self.me.again(self.between(0.4))

    def fight(self):
        me = self.me
        if len(self.army) < 4:
            return
        front = self.between(0.5)
        self.gather_army()
        me.camera(*front).order("Attack", front)
        if self.rng.random() < 0.3:
            me.right_click(self.enemy.base)
        for _ in range(self.rng.randint(0, 3)):
            unit = self.army.pop(self.rng.randrange(len(self.army)))
            unit.x, unit.y = self.near(front, 3)
            me.lose(unit, killer=self.enemy)

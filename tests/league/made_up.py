"""Made-up players whose features follow their league, for tests that need many."""

import numpy as np

from models_ml.league.dataset import Dataset, key
from models_ml.league.features import PlayerFeatures, names, tracker_names


def features_for(skill, random, era=1):
    """Every feature is a noisy reading of skill; the tracker's are the least noisy."""
    count = len(skill)
    noise = np.where(np.isin(names(), tracker_names()), 6, 30)
    own = (100 + skill[:, None] + random.normal(size=(count, len(names()))) * noise).astype("f4")
    facts = {"era": era, "race": random.integers(3, size=count), "tracked": 1, "minutes": 12}
    facts["build"] = 93333
    facts["worker_interval"] = 30 - 2 * skill + random.normal(size=count)
    for name, values in facts.items():
        own[:, names().index(name)] = values
    paper = (10 + skill[:, None, None] + random.normal(size=(count, 6, 14)) * 3).astype("f4")
    paper[:, :, -1] = facts["race"][:, None]
    return PlayerFeatures(paper, own)


def ladder(players, games_each=1, seed=0, era=1):
    """Players meet their neighbours in league. Each plays a little off their league, for good."""
    random = np.random.default_rng(seed)
    league = np.sort(random.integers(7, size=players))
    skill = league + random.normal(size=players) * 0.6
    player = np.tile(np.arange(players), games_each)
    features = features_for(skill[player] + random.normal(size=len(player)) * 0.4, random, era)
    keys = np.array([key(f"player {seed} {number}") for number in range(players)])
    games = np.array([key(f"game {seed} {row // 2}") for row in range(len(player))])
    mmr = 1800 * np.exp(0.18 * (league + random.normal(size=players) * 0.3))
    return Dataset(features, league[player], keys[player], games, mmr[player])

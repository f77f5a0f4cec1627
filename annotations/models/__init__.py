"""What Labelr stores about projects, replays, annotations and jobs."""

from annotations.models.accounts import PseudonymKeys, Vouch
from annotations.models.facts import (
    Fact,
    FactName,
    LabelFacts,
    LabelMeasures,
    OpeningBook,
    PlayerFacts,
    PlayerMeasures,
    PlayerState,
    SavedSearch,
)
from annotations.models.jobs import Job
from annotations.models.layers import Guide, Label, LabelChange, Layer
from annotations.models.notes import Lesson, Note, OwnHandle
from annotations.models.projects import Invitation, Membership, Project
from annotations.models.replays import LeagueCorrection, ListData, Replay, ReplayData, StoredList
from annotations.models.tokens import Token
from annotations.models.uploads import Upload
from annotations.models.work import Annotation, ModelSighting, PreLabel, Sighting, Submission, Task

__all__ = [
    "Annotation",
    "Fact",
    "FactName",
    "Guide",
    "Invitation",
    "Job",
    "Label",
    "LabelChange",
    "LabelFacts",
    "LabelMeasures",
    "Layer",
    "LeagueCorrection",
    "Lesson",
    "ListData",
    "Membership",
    "ModelSighting",
    "Note",
    "OpeningBook",
    "OwnHandle",
    "PlayerFacts",
    "PlayerMeasures",
    "PlayerState",
    "PreLabel",
    "Project",
    "PseudonymKeys",
    "Replay",
    "ReplayData",
    "SavedSearch",
    "Sighting",
    "StoredList",
    "Submission",
    "Task",
    "Token",
    "Upload",
    "Vouch",
]

"""Who may use each route. A new route fails the walk until it has a line here."""

from importlib import import_module
from pathlib import Path

ANYONE = {"stranger", "outsider", "annotator", "admin", "prediction token"}
USERS = {"outsider", "annotator", "admin"}
MEMBERS = {"annotator", "admin"}
ADMINS = {"admin"}
ITS_OWNER = {"annotator"}
SITE_ADMINS = set()
TOKEN = {"prediction token"}


def reading(read, write):
    return {"GET": read, "other": write}


ROUTES = {
    # Pages
    "login": ANYONE,
    "logout": ANYONE,
    "join": ANYONE,
    "password-reset": ANYONE,
    "home": USERS,
    "password-change": USERS,
    "tokens": USERS,
    "jobs": reading(USERS, MEMBERS),
    "job-progress": MEMBERS,
    "metrics": SITE_ADMINS,
    "projects": reading(USERS, SITE_ADMINS),
    "library": MEMBERS,
    "next-list": MEMBERS,
    "editor": MEMBERS,
    "guide": MEMBERS,
    "export": MEMBERS,
    "transfer": reading(MEMBERS, ADMINS),
    "progress": ADMINS,
    "report": MEMBERS,
    "player": MEMBERS,
    "try": USERS,
    "correct-league": ADMINS,
    "models": ADMINS,
    "models-of": ADMINS,
    "model-version": ADMINS,
    "evaluation": ADMINS,
    "add-sample": ADMINS,
    "adjudicate": ADMINS,
    "agreement": ADMINS,
    "agreement-guides": ADMINS,
    "agreement-places": ADMINS,
    "assign": ADMINS,
    "delete-project": ADMINS,
    "delete-replays": ADMINS,
    "guide-edit": ADMINS,
    "labels": ADMINS,
    "layers": ADMINS,
    "give-up": USERS,
    "members": ADMINS,
    "settings": ADMINS,
    "uploads": ADMINS,
    # API
    "api:schema": USERS | TOKEN,
    "api:docs": USERS,
    "api:me": USERS,
    "api:tokens": USERS,
    "api:token": ITS_OWNER,
    "api:jobs": USERS,
    "api:job": MEMBERS,
    "api:job-cancel": MEMBERS,
    "api:job-retry": MEMBERS,
    "api:projects": reading(USERS, SITE_ADMINS),
    "api:project": reading(MEMBERS, ADMINS),
    "api:guides": reading(MEMBERS, ADMINS),
    "api:labels": MEMBERS,
    "api:label": ADMINS,
    "api:layers": reading(MEMBERS, ADMINS),
    "api:layer": reading(MEMBERS, ADMINS),
    "api:layer-queue": ADMINS,
    "api:sightings": USERS,
    "api:withdraw": ADMINS,
    "api:members": ADMINS,
    "api:member": ADMINS,
    "api:password-link": ADMINS,
    "api:invitations": ADMINS,
    "api:invitation": ADMINS,
    "api:progress": ADMINS,
    "api:skips": ADMINS,
    "api:submissions": ADMINS,
    "api:sample": ADMINS,
    "api:assignments": ADMINS,
    "api:next-list": MEMBERS,
    "api:replays": reading(USERS, ADMINS),
    "api:replay": reading(MEMBERS, ADMINS),
    "api:replay-file": MEMBERS,
    "api:list": MEMBERS,
    "api:raw-actions": MEMBERS,
    "api:annotation-open": MEMBERS,
    "api:annotation": ITS_OWNER,
    "api:annotation-history": ITS_OWNER,
    "api:annotation-restore": ITS_OWNER,
    "api:annotation-skip": ITS_OWNER,
    "api:annotation-submit": ITS_OWNER,
    "api:adjudication": ADMINS,
    "api:agreement": ADMINS,
    "api:agreement-csv": ADMINS,
    "api:agreement-guides": ADMINS,
    "api:agreement-places": ADMINS,
    "api:export": MEMBERS,
    "api:import": ADMINS,
    "api:models": ADMINS,
    "api:model-versions": ADMINS,
    "api:model-version": ADMINS,
    "api:model-file": ADMINS,
    "api:model-train": ADMINS,
    "api:model-pin": ADMINS,
    "api:model-rollback": ADMINS,
    "api:model-evaluate": ADMINS,
    "api:evaluations": ADMINS,
    "api:evaluation": ADMINS,
    "api:evaluation-file": ADMINS,
    "api:effort": ADMINS,
    "api:predict": MEMBERS | TOKEN,
    "api:predict-batches": MEMBERS | TOKEN,
    "api:predict-batch": ITS_OWNER,
    "api:report": MEMBERS,
    "api:player": MEMBERS,
    "api:list-league": reading(MEMBERS, ADMINS),
    "api:try": USERS | TOKEN,
    "api:combine": USERS | TOKEN,
}


def allowed(name, method):
    rule = ROUTES[name]
    return rule.get(method, rule["other"]) if isinstance(rule, dict) else rule


for _file in Path(__file__).parent.glob("routes_*.py"):
    ROUTES |= import_module(f"tests.service.{_file.stem}").ROUTES

from tests.service.routes import ADMINS, MEMBERS, SITE_ADMINS, reading

ROUTES = {
    "rebuilding": MEMBERS,
    "add-game-folder": SITE_ADMINS,
    "queue-games": ADMINS,
    "saved-searches": MEMBERS,
    "compare": MEMBERS,
    "openings": MEMBERS,
    "opening-definitions": reading(MEMBERS, ADMINS),
    "build": MEMBERS,
    "api:search": MEMBERS,
    "api:search-csv": MEMBERS,
    "api:search-completions": MEMBERS,
    "api:searches": MEMBERS,
    "api:saved-search": MEMBERS,
    "api:compare": MEMBERS,
    "api:compare-csv": MEMBERS,
    "api:openings": MEMBERS,
    "api:openings-csv": MEMBERS,
    "api:opening-definitions": reading(MEMBERS, ADMINS),
    "api:build": MEMBERS,
}

from tests.service.routes import MEMBERS, SITE_ADMINS

ROUTES = {
    "rebuilding": MEMBERS,
    "add-game-folder": SITE_ADMINS,
}

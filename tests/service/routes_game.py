from tests.service.routes import MEMBERS

ROUTES = {"scene": MEMBERS, "notes": MEMBERS, "players": MEMBERS, "lessons": MEMBERS}

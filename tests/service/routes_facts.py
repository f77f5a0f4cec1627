from tests.service.routes import MEMBERS

ROUTES = {"api:positions": MEMBERS}

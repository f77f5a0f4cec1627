from tests.service.routes import MEMBERS

ROUTES = {"guide-text": MEMBERS}

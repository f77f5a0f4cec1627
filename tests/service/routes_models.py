from tests.service.routes import ADMINS

ROUTES = {"api:model-prelabels": ADMINS}

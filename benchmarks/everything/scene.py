"""What the calls act on: the project, its shortest and longest game, and an admin's browser."""

import inspect
import uuid
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from django.contrib.auth.models import User
from django.test import Client as DjangoClient
from django.urls import reverse

from annotations.models import Replay
from annotations.replays import read_replay
from annotations.services import jobs
from annotations.services.accounts import accounts, members, tokens
from annotations.services.library import files
from annotations.services.projects import projects
from benchmarks.everything.timing import REPEATS, timed, timings
from labelr.urls import urlpatterns
from models_ml.services import batches
from models_ml.services.prediction import Predictor
from tests.factories import opened
from tests.processes import Client

_api, *_pages = urlpatterns
ROUTES = {route.name: route for route in _pages}
ROUTES |= {f"api:{route.name}": route for route in _api.url_patterns}
CSRF = "c" * 32
SIGNS_OF_REFUSAL = (b'class="notice error" role="status"', b'class="errorlist')
REQUEST_OPTIONS = {"data", "files", "json", "params"}


def methods(name):
    view = ROUTES[name].callback
    if view_class := getattr(view, "view_class", None):
        known = view_class.http_method_names if name.startswith("api:") else ("get", "post")
        taken = set(known) & set(view_class.http_method_names) - {"head", "options"}
        return {method.upper() for method in taken if hasattr(view_class, method)}
    source = inspect.getsource(view)
    return {"POST"} if "@require_POST" in source else {"GET", "POST" if "POST" in source else "GET"}


def fresh(word="n"):
    return f"{word}-{uuid.uuid4().hex[:12]}"


@dataclass(frozen=True)
class Extreme:
    file: Path
    ids: dict[str, int | str]

    def upload(self):
        return ("replay", (f"{self.file.name}.SC2Replay", self.file.read_bytes()))

    def copy(self):
        """Bytes after a replay's archive change its hash, and make it a twin of the stored one.

        So that one is first made to seem another game.
        """
        stored = Replay.objects.filter(identity=read_replay(self.file).identity)
        stored.update(identity=fresh())
        return self.file.read_bytes() + fresh().encode()


class Scene:
    def __init__(self, url, folder):
        self.url, self.folder = url, folder
        self.project, self.admin = projects.named(), User.objects.get(username="admin")
        self.games = {which: self._extreme(which) for which in ("shortest", "longest")}
        self.http = self.browser(self.admin)
        secret = tokens.create(user=self.admin, name=fresh())[1]
        self.http.headers["Authorization"] = f"Token {secret}"
        self.ids = {
            "project_id": self.project.id,
            "job_id": jobs.run_until_done(self.batch()).id,
            "evaluation_id": self.project.evaluations.last().id,
            "kind": "segmenter",
            "number": 1,
            "offset": 0,
            "layer_name": "episodes",
        }
        self.called = set()

    def _extreme(self, which):
        replay = self.project.replays.filter(file_name=which).earliest("id")
        stored_list = replay.lists.order_by("-length").first()
        draft = opened(stored_list, self.admin)
        (self.folder / which).write_bytes(files.read(replay.sha256))
        ids = {"replay_id": replay.id, "list_id": stored_list.id, "annotation_id": draft.id}
        return Extreme(self.folder / which, ids | {"handle": stored_list.handle})

    @cached_property
    def both(self):
        """A query for the two games."""
        found = Replay.objects.filter(id__in=[g.ids["replay_id"] for g in self.games.values()])
        return "replay:" + ",".join(found.values_list("sha256", flat=True))

    @cached_property
    def annotations(self):
        file = self.folder / "annotations.csv"
        file.write_bytes(self.send("GET", "api:export", params={"format": "csv"}).content)
        return file

    def batch(self):
        first = self.project.replays.order_by("id").values_list("id", flat=True)[:20]
        return batches.start(
            project=self.project,
            user=self.admin,
            predictor=Predictor.of(self.project),
            replay_ids=list(first),
        )

    def member(self, password=None):
        user = accounts.create_user(name=fresh(), password=password)
        members.join(project=self.project, user=user)
        return user

    def browser(self, user=None):
        client = Client(self.url)
        client.cookies.set("csrftoken", CSRF, domain="127.0.0.1")
        client.headers["X-CSRFToken"] = CSRF
        if user:
            local = DjangoClient()
            local.force_login(user, "django.contrib.auth.backends.ModelBackend")
            client.cookies.set("sessionid", local.cookies["sessionid"].value, domain="127.0.0.1")
        return client

    def send(self, method, route, client=None, **options):
        """`options` are the URL's ids, and arguments for `requests`. A refusal is an error."""
        ids = {key: options.pop(key) for key in list(options) if key not in REQUEST_OPTIONS}
        wanted = ROUTES[route].pattern.converters
        path = reverse(route, kwargs={key: (self.ids | ids)[key] for key in wanted})
        answer = (client or self.http).request(method, path, allow_redirects=False, **options)
        refused = any(sign in answer.content for sign in SIGNS_OF_REFUSAL)
        to_login = "/login/?next=" in answer.headers.get("Location", "")
        assert answer.ok and not refused and not to_login, (
            method,
            path,
            answer.status_code,
            answer.text[-1500:],
        )
        return answer

    def time(self, method, route, options=dict, about="", kind=None, repeats=REPEATS):
        """Times one request. `options` makes the arguments of `send` anew for each repeat."""
        name = f"{method} {route} {about}".strip()
        kind = kind or ("read" if method == "GET" else "write")
        answer = timed(
            kind, name, lambda o: self.send(method, route, **o), lambda: [options()], repeats
        )
        timings[name]["queries"] = int(answer.headers["X-Queries"])
        self.called.add((method, route))
        if method != "GET":
            self.send("GET", "projects")  # A form's refusal may show on the next page.
        return answer

    def not_called(self, wanted):
        every = {(method, name) for name in ROUTES for method in methods(name) & wanted}
        return sorted(" ".join(call) for call in every - self.called)

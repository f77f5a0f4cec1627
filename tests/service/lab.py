"""A running installation with an admin, and what people do on it, all through the API."""

import hashlib
from functools import cache, cached_property

import psutil

from tests.processes import Site, is_alive, wait_for
from tests.writer import scripted_game

PASSWORD = "a phrase for tests only"


@cache
def game(seed):
    return scripted_game(seed=seed, minutes=1)


def sha256(seed):
    return hashlib.sha256(game(seed)).hexdigest()


def before(seed):
    return f"before-{sha256(seed)}"


def ok(response):
    assert response.ok, (response.status_code, response.text)
    return response.json()


def wait_until_gone(processes, seconds=20):
    wait_for(lambda: not any(map(is_alive, processes)), "every process to end", seconds)


class Lab(Site):
    def __init__(self, folder, empty_database=None, **env):
        """`empty_database`, the bytes of a migrated one, spares the time of migrating."""
        self.empty_database = empty_database
        self.traps = folder / "traps"
        self.traps.mkdir(parents=True)
        quick = {
            "DJANGO_SETTINGS_MODULE": "tests.service.traps.settings",
            "TRAPS": str(self.traps),
            "LABELR_JOB_LEASE_SECONDS": "3",
        }
        super().__init__(folder, **quick | env)

    def python(self, *arguments, **options):
        self.lay_database()
        return super().python(*arguments, **options)

    def start_module(self, *arguments, **env):
        self.lay_database()
        return super().start_module(*arguments, **env)

    def lay_database(self):
        if self.empty_database and "DATABASE_URL" not in self.env and not self.data.exists():
            self.data.mkdir()
            (self.data / "labelr.sqlite3").write_bytes(self.empty_database)

    @cached_property
    def token(self):
        return self.shell(
            "from annotations.services.accounts import accounts, tokens\n"
            "from annotations.services.projects import projects\n"
            "projects.named()\n"
            "ada = accounts.create_user(name='ada', password=None, site_admin=True)\n"
            "print(tokens.create(user=ada, name='Tests')[1])"
        ).strip()

    @cached_property
    def api(self):
        return self.client_with(self.token)

    def get(self, path, **query):
        return ok(self.api.get(f"/api/v1/{path}", params=query))

    def post(self, path, **body):
        return ok(self.api.post(f"/api/v1/{path}", json=body))

    def send(self, seed):
        return self.api.post(
            "/api/v1/replays/", files={"replay": (f"{seed}.SC2Replay", game(seed))}
        )

    def upload(self, seed):
        return ok(self.send(seed))["id"]

    def ended(self, job_id):
        def check():
            job = self.get(f"jobs/{job_id}/")
            return job["state"] not in ("queued", "running") and job

        return wait_for(check, f"job {job_id} to end")

    def imported(self, seed):
        """Uploads a game, waits for it, and returns the replay."""
        return self.get(f"replays/{self.ended(self.upload(seed))['result']['replay']}/")

    def draft(self, replay, player=0):
        return self.post(f"lists/{replay['players'][player]['id']}/annotation/")

    def comment(self, draft, action):
        """Saves one more comment. The answer is the server's; on success the draft moves on."""
        change = {"version": draft["version"], "comments": [{"action": action, "text": "Saved"}]}
        answer = self.api.patch(f"/api/v1/annotations/{draft['id']}/", json=change)
        if answer.ok:
            draft["version"] = answer.json()["version"]
        return answer

    def commented(self, draft):
        return [each["action"] for each in self.get(f"annotations/{draft['id']}/")["comments"]]

    def submit(self, replay, player=0):
        draft = self.draft(replay, player)
        segments = draft["segments"] or [{"start": 0, "end": draft["length"], "label": "MOVE"}]
        confirmed = [segment | {"confirmed": True} for segment in segments]
        return self.post(
            f"annotations/{draft['id']}/submit/", version=draft["version"], segments=confirmed
        )

    def train(self):
        return self.post("projects/1/models/segmenter/train/")["id"]

    def versions(self):
        return self.get("projects/1/models/segmenter/versions/")["results"]

    def assert_holds_once(self, seeds):
        """Once the imports have ended, these games are there once each, whole, with files."""

        def busy():
            states = ("queued", "running", "queued")
            return any(self.get("jobs/", queue="imports", state=s)["count"] for s in states)

        wait_for(lambda: not busy(), "the imports to end")
        replays = self.get("replays/", page_size=200)["results"]
        assert sorted(replay["sha256"] for replay in replays) == sorted(map(sha256, seeds))
        for replay in replays:
            lists = [self.get(f"lists/{player['id']}/") for player in replay["players"]]
            assert len(lists) == 2 and all(each["actions"] for each in lists)
            file = self.api.get(f"/api/v1/replays/{replay['id']}/file/").content
            assert hashlib.sha256(file).hexdigest() == replay["sha256"]

    def set_trap(self, point, action="wait"):
        (self.traps / point).write_text(action)

    def lift_trap(self, point):
        (self.traps / point).unlink()

    def visits(self, point):
        file = self.traps / f"{point}.visits"
        return [int(pid) for pid in file.read_text().split()] if file.exists() else []

    def trapped(self, point):
        """Waits for a process to reach the point, and returns it."""
        return psutil.Process(wait_for(lambda: self.visits(point), f"{point} to be reached")[-1])

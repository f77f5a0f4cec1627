"""Runs the Compose file's own commands, settings and health checks, natively.

Each service gets a folder of its own, so only PostgreSQL, Redis and S3 join them. No container is
built or run: the file's host names, ports and paths are replaced by local ones.
"""

import json
import os
import re
import secrets
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.processes import ROOT, wait_for
from tests.servers import PostgreSQL, Redis, compose_command, program
from tests.service.lab import Lab, before, game, ok

pytestmark = pytest.mark.processes

REQUIRED = {
    "LABELR_URL": "https://labelr.example.org",
    "LABELR_SECRET_KEY": secrets.token_urlsafe(50),
    "POSTGRES_PASSWORD": secrets.token_urlsafe(20),
}
FROM_THE_PROXY = {
    "Host": "labelr.example.org",
    "X-Forwarded-Proto": "https",
    "X-Forwarded-For": "127.0.0.9",
}


def compose_config(env):
    command = [*compose_command(), "--env-file", os.devnull, "config", "--format", "json"]
    own = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    return subprocess.run(command, cwd=ROOT, env=own | env, capture_output=True, text=True)


@pytest.mark.parametrize("name", REQUIRED)
def test_there_is_no_default_secret_or_address(name):
    done = compose_config({key: value for key, value in REQUIRED.items() if key != name})
    assert done.returncode and name in done.stderr


def test_every_service_is_checked_and_workers_can_be_scaled():
    services = json.loads(compose_config(REQUIRED).stdout)["services"]
    assert all(each["healthcheck"]["test"] and each["restart"] for each in services.values())
    assert [name for name, each in services.items() if "ports" in each] == ["web"]
    assert not any("container_name" in each for each in services.values())


class Container(Lab):
    def __init__(self, folder, service, places):
        super().__init__(folder)
        del self.env["LABELR_JOB_LEASE_SECONDS"]
        self.service = service
        self.places = places | {"/tmp/": f"{folder}/", "8000": self.port, "0.0.0.0": "127.0.0.1"}
        given = {name: value for name, value in service["environment"].items() if value}
        self.env |= {name: local(value, places) for name, value in given.items()}

    def up(self):
        name, *arguments = (local(word, self.places) for word in self.service["command"])
        assert name == "labelr"
        assert not is_healthy(self.service, self.places)
        self.process = self.start(*arguments)

    def wait_until_healthy(self):
        self.process.wait_until(lambda: is_healthy(self.service, self.places), "health")

    def logged(self, message):
        lines = [json.loads(line) for line in self.process.output.splitlines() if line[:1] == "{"]
        return [line for line in lines if line["message"] == message]


def local(text, places):
    """Replaces the first of the places that the text names."""
    there = next((place for place in places if place in text), None)
    return text.replace(there, str(places[there])) if there else text


def is_healthy(service, places):
    kind, *words = (local(word, places) for word in service["healthcheck"]["test"])
    name, *arguments = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
    command = [sys.executable if name == "python" else program(name), *arguments]
    return subprocess.run(command, capture_output=True).returncode == 0


@pytest.fixture
def stack(tmp_path, s3):
    services = json.loads(compose_config(REQUIRED | s3.new_bucket()).stdout)["services"]
    with ExitStack() as running:
        postgres = running.enter_context(PostgreSQL())
        postgres.new_database(services["postgres"]["environment"]["POSTGRES_USER"])
        redis = running.enter_context(Redis(services["redis"]["command"][1:]))
        assert is_healthy(services["postgres"], {"5432": postgres.port})
        assert is_healthy(services["redis"], {"6379": redis.port})
        places = {
            "postgres:5432": f"127.0.0.1:{postgres.port}",
            "redis:6379": f"127.0.0.1:{redis.port}",
        }
        names = ["web", "import-worker", "import-worker", "training-worker"]
        containers = [
            running.enter_context(Container(tmp_path / f"{name}-{number}", services[name], places))
            for number, name in enumerate(names)
        ]
        for container in containers:
            container.up()
        for container in containers:
            container.wait_until_healthy()
        yield containers


def test_the_whole_path_with_no_shared_disk(stack):
    web, *importers, trainer = stack
    checked = web.python("manage.py", "check", "--deploy", "--fail-level", "WARNING")
    assert "no issues (0 silenced)" in checked.stdout
    assert "https://labelr.example.org/join/" in web.process.output
    plain = web.api.get("/login/", headers={"Host": "labelr.example.org"}, allow_redirects=False)
    assert plain.headers["Location"] == "https://labelr.example.org/login/"
    web.api.headers.update(FROM_THE_PROXY)
    stylesheet = re.search(r"/static/\w{10}/css/base.css", web.api.get("/login/").text)[0]
    assert web.api.get(stylesheet).headers["Content-Type"].startswith("text/css")

    # The first import holds one worker, so the other must take the rest.
    for importer in importers:
        importer.set_trap(before(0))
    web.upload(0)
    wait_for(lambda: any(importer.visits(before(0)) for importer in importers))
    replays = [web.imported(seed) for seed in (1, 2)]
    for importer in importers:
        importer.lift_trap(before(0))
    web.assert_holds_once(range(3))

    for replay in replays:
        web.submit(replay)
    assert web.ended(web.train())["state"] == "done"
    predicted = ok(web.api.post("/api/v1/predict/", files={"replay": game(9)}))
    assert all(player["segments"] for player in predicted["players"])

    wait_for(lambda: all(each.logged("Job done") for each in (*importers, trainer)), "log lines")
    assert not any((container.data / "files").exists() for container in stack)
    request = web.logged("Request")[-1]
    assert (request["route"], request["status"]) == ("/api/v1/predict/", 200)
    assert request["address"] == "127.0.0.9"
    assert 'labelr_jobs{queue="imports",state="done"} 3.0' in web.api.get("/metrics").text

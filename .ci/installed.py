"""Checks that the given `labelr` command serves its pages, imports a game and predicts."""

import json
import re
import subprocess
import sys
import time
from urllib.request import ProxyHandler, Request, build_opener

labelr, opener = sys.argv[1:], build_opener(ProxyHandler({}))


def fetch(url, data=None, headers=()):
    return opener.open(Request(url, data, dict(headers)), timeout=300).read()


with subprocess.Popen(
    [*labelr, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True
) as server:
    try:
        link = next(line.strip() for line in server.stdout if "/join/" in line)
        site = link.split("/join/")[0]
        assets = re.findall(r'"(/static/[^"]+)"', fetch(link).decode())
        assert assets and all(fetch(site + asset) for asset in assets)
        # A worker that imported now would compile the same kernels again.
        deadline = time.monotonic() + 600
        while "compiling" in json.loads(fetch(f"{site}/healthz")):
            assert time.monotonic() < deadline
            time.sleep(1)

        subprocess.run([*labelr, "user", "add", "ada", "--admin", "--no-password"], check=True)
        token = subprocess.check_output([*labelr, "token", "ada"], text=True).strip()

        def call(path, body=None):
            headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
            data = None if body is None else json.dumps(body).encode()
            return json.loads(fetch(f"{site}/api/v1/{path}", data, headers))

        job, deadline = call("projects/1/sample/", {}), time.monotonic() + 300
        while not job["finished_at"] and time.monotonic() < deadline:
            time.sleep(0.2)
            job = call(f"jobs/{job['id']}/")
        assert job["state"] == "done", job
        answer = call("predict/", {"replay_id": job["result"]["replay"]})
        assert len(answer["players"]) == 2, answer
        for player in answer["players"]:
            assert player["segments"] and player["league"]["name"], answer["warnings"]
    finally:
        server.terminate()
print(f"`{' '.join(labelr)}` serves {len(assets)} static files, imports a game and predicts.")

"""The game page, in Chromium without a GPU against `labelr serve`: python -m benchmarks.game"""

import logging
import time
from contextlib import suppress
from statistics import quantiles

import click
import numpy as np
import psutil
import sc2reader

from annotations.replays import read_replay
from annotations.replays.names.vocabulary import column
from benchmarks.editor_site import bench
from tests.real import real_replays

# The 1v1 of about 20 minutes with most units, and a 4v4.
GAMES = ("c236e639", "de9c0718")
# A message that is posted in a frame's callback arrives once that frame has been painted.
PROBES = """
window.frame = () => new Promise(requestAnimationFrame);
window.game = async () => (await import(document.querySelector("[src*='game/main']").src)).page;
window.opened = (async () => {
  if (!location.pathname.endsWith("/report/")) return;
  do await frame(); while (!document.querySelector(".curve .who:not(:empty)"));
  const { port1, port2 } = new MessageChannel();
  await new Promise((done) => { port1.onmessage = done; port2.postMessage(0); });
  return performance.now();
})();
"""
SENT = """() => [...performance.getEntriesByType("navigation"),
  ...performance.getEntriesByType("resource")].reduce((sum, one) => sum + one.transferSize, 0)"""
FRAMES = """async ([how, busiest, frames]) => {
  const { clock, map, scene } = await game();
  clock.pause();
  clock.setSpeed(how === "play at 16x" ? 16 : 1);
  clock.seek(busiest - (clock.speed * frames) / 120);
  map.look(undefined, undefined, how.endsWith("zoomed") ? 60 : Infinity);
  if (how.startsWith("play")) clock.play();
  const gaps = [];
  for (let i = 0, last = await frame(); i < frames; i++) {
    // A hand that sweeps over two minutes and back, twice a second.
    if (how === "scrub") clock.seek(busiest + 60 * Math.sin(i / 5));
    const now = await frame();
    gaps.push(now - last);
    last = now;
  }
  clock.pause();
  return gaps;
}"""
SHOWN = """async (time) => {
  const things = (await game()).scene.things(time);
  return [things.filter((one) => one.player && !one.type.building).length, things.length];
}"""


def busiest(game):
    """When most units lived."""
    units, names = game.tracker.units, game.tracker.strings
    counted = (column(names, "is_loss") & ~column(names, "building"))[units.type]
    loops = np.arange(0, game.loops, 112)[:, None]
    alive = counted & (units.begun <= loops) & ((units.died < 0) | (units.died > loops))
    return game.seconds(int(loops[alive.sum(axis=1).argmax(), 0]))


def cpu_ms(processes):
    """A busy machine hardly changes it, and a quiet one can only be quicker than it says."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:2])
    return 1000 * total


def report(running, path, rounds, others):
    from annotations.services.library import ingest

    stored = ingest.store_replay(project=running.project, name="a", data=path.read_bytes()).replay
    game = read_replay(path)
    when = busiest(game)
    started = time.process_time()
    sc2reader.load_replay(str(path))
    baseline = 1000 * (time.process_time() - started)
    server = running.site.processes[0].family()

    def browser():
        return [one for one in psutil.Process().children(recursive=True) if "chrom" in one.name()]

    def first_frame(page):
        page.goto(f"/projects/{running.project.id}/")
        page.wait_for_timeout(400)
        both = [server, browser()]
        before = np.array([*map(cpu_ms, both)])
        page.goto(f"/replays/{stored.id}/report/?t={when:.1f}")
        return page.evaluate("opened"), *([*map(cpu_ms, both)] - before)

    cold, warm = [], []
    for _ in range(rounds):
        page = running.new_page()
        page.add_init_script(PROBES)
        # The server keeps its last two analyses, and a first visit finds none.
        for other in others:
            page.request.get(f"/replays/{other.id}/scene/")
        cold.append(first_frame(page))
        sent = page.evaluate(SENT)
        warm.append(first_frame(page))
        if len(warm) < rounds:
            page.context.close()
    units, things = page.evaluate(SHOWN, when)
    print(f"{game.mode}, {game.seconds() / 60:.0f} min: {units} units, {things} things in all")
    print(f"  sent with an empty cache: {sent / 1000:.0f} kB")
    for name, times in {"empty cache": cold, "later visit": warm}.items():
        shown, served, drawn = np.median(times, axis=0)
        print(
            f"  first frame, {name}: {shown:.0f} ms. CPU: server {served:.0f} ms, browser "
            f"{drawn:.0f} ms, together {(served + drawn) / baseline:.2f} of sc2reader's load"
        )
    for how in ("idle", "play at 1x", "play at 16x", "play zoomed", "scrub"):
        processes, frames = browser(), 300
        before = cpu_ms(processes)
        gaps = page.evaluate(FRAMES, [how, when, frames])
        spent = (cpu_ms(processes) - before) / frames
        print(
            f"  {how:12} {1000 * frames / sum(gaps):4.1f} frames a second; 95% within "
            f"{quantiles(gaps, n=20)[-1]:.0f} ms; the whole browser's CPU {spent:.1f} ms a frame"
        )
    page.context.close()


@click.command(help=__doc__)
@click.option("--rounds", default=7, show_default=True, help="Timings of the first frame.")
def main(rounds):
    with bench() as running:
        from tests import factories

        others = [factories.stored_replay(running.project, seed) for seed in (0, 1)]
        logging.disable()  # sc2reader's
        for path in real_replays():
            if path.name.startswith(GAMES):
                report(running, path, rounds, others)


if __name__ == "__main__":
    main()

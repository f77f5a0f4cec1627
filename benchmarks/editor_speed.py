"""How long the editor takes to open, to paint an edit, and to scroll, as the browser clocks it."""

from statistics import median, quantiles

SIZES = (700, 5000, 10_000)
# doccano 1.8.4 on this kind of machine. It is not run here.
DOCCANO_MS = {700: 1200, 5000: 1400}
FRAME_MS = 1000 / 60
# Relabel, repeat on similar, undo, redo, split, merge, move a boundary, accept, accept a screen.
EDITS = "2 r z Shift+Z j ArrowDown s m u 8 d Enter Space".split()  # noqa: SIM905
MOVES = ("j", "ArrowDown")

# A message that is posted in a frame's callback arrives once that frame has been painted.
PROBES = """
window.afterPaint = () => new Promise((done) => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => done(performance.now());
  port2.postMessage(0);
});
window.frame = () => new Promise(requestAnimationFrame);
window.opened = (async () => {
  if (!location.pathname.startsWith("/lists/")) return;
  do await frame(); while (!document.querySelector(".band"));
  return afterPaint();
})();

let pressed, frameBegun;
addEventListener("keydown", () => {
  pressed = performance.now();
  frameBegun = frame().then(() => performance.now());
}, true);
addEventListener("keydown", () => {
  const handling = performance.now() - pressed;
  window.edit = frameBegun.then(async (begun) => handling + (await afterPaint()) - begun);
});
"""
SCROLL = """async () => {
  const list = document.getElementById("list");
  const gaps = [];
  let [last, blank] = [await frame(), 0];
  for (let i = 0; i < 240; i++) {
    // A fast wheel, and every half second a throw of the scroll bar.
    const thrown = i % 30 === 29;
    list.scrollTop = thrown ? ((i * 0.37) % 0.8) * list.scrollHeight : list.scrollTop + 72;
    const now = await frame();
    gaps.push(now - last);
    last = now;
    await afterPaint();
    const rows = [0, list.clientHeight - 25].map((y) => Math.floor((list.scrollTop + y) / 24));
    blank += rows.some((row) => !document.getElementById(`action-${row}`));
  }
  return { gaps, blank };
}"""


def probed(bench):
    page = bench.new_page()
    page.add_init_script(PROBES)
    return page


def cpu_clock(page):
    """Reads the CPU time of the page's main thread, in ms. A busy machine hardly changes it."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def read():
        metrics = session.send("Performance.getMetrics")["metrics"]
        return 1000 * next(one["value"] for one in metrics if one["name"] == "TaskDuration")

    return read


def open_ms(page, stored_list):
    """From the library, as people come, once the browser has come to rest there."""
    page.goto(f"/projects/{stored_list.project_id}/")
    page.wait_for_timeout(400)
    page.goto(f"/lists/{stored_list.id}/")
    return page.evaluate("opened")


def forget(stored_list):
    from annotations.models import Annotation, PreLabel

    Annotation.objects.filter(task__stored_list=stored_list).delete()
    PreLabel.objects.filter(task__stored_list=stored_list).delete()


def opening(bench, lists, rounds):
    page = probed(bench)
    open_ms(page, lists[0])
    times = {}
    for _ in range(rounds):
        for stored_list in lists:
            forget(stored_list)
            fresh = probed(bench)
            for case, tab in (("never opened", page), ("a draft", page), ("new profile", fresh)):
                times.setdefault((case, stored_list.length), []).append(open_ms(tab, stored_list))
            fresh.context.close()
    page.context.close()

    print(f"\nOpening, from navigation to painted rows: median of {rounds}, in ms")
    print(f"{'':14}{700:>8}{5000:>8}{10_000:>8}   10,000/700   of doccano's at 700 and 5,000")
    for case in ("a draft", "never opened", "new profile"):
        ms = {size: median(times[case, size]) for size in SIZES}
        shares = "  ".join(f"{ms[size] / theirs:.2f}" for size, theirs in DOCCANO_MS.items())
        cells = "".join(f"{value:8.0f}" for value in ms.values())
        print(f"{case:14}{cells}{ms[10_000] / ms[700]:13.2f}   {shares}")


def editing(bench, lists):
    print("\nAn edit: the key's handler plus the next frame's script, layout and paint, in ms")
    print("  rows  edits  median     95%   worst  over a frame  CPU: median  worst")
    for stored_list in lists:
        page = probed(bench)
        open_ms(page, stored_list)
        times, cpu, clock = [], [], cpu_clock(page)
        for key in EDITS * 12:
            before = clock()
            page.keyboard.press(key)
            took = page.evaluate("edit")
            if key not in MOVES:
                times.append(took)
                cpu.append(clock() - before)
            page.wait_for_timeout(50)
        page.context.close()
        slow = sum(took > FRAME_MS for took in times)
        figures = "".join(
            f"{x:8.1f}" for x in (median(times), quantiles(times, n=20)[-1], max(times))
        )
        figures += f"{slow:14}{median(cpu):13.1f}{max(cpu):7.1f}"
        print(f"{stored_list.length:6}{len(times):7}{figures}")


def scrolling(bench, lists):
    print("\nScrolling three rows a frame, with jumps: 240 frames")
    print(f"{'rows':>6}{'frames/s':>10}{'late':>6}{'with a missing row':>20}  CPU ms a frame")
    for stored_list in lists:
        page = probed(bench)
        open_ms(page, stored_list)
        clock = cpu_clock(page)
        result = page.evaluate(SCROLL)
        cpu = clock() / len(result["gaps"])
        page.context.close()
        gaps = result["gaps"]
        late = sum(gap > 1.5 * FRAME_MS for gap in gaps)
        rate = 1000 * len(gaps) / sum(gaps)
        print(f"{stored_list.length:6}{rate:10.1f}{late:6}{result['blank']:20}{cpu:16.1f}")


def report(bench, rounds):
    lists = [bench.stored_list(size) for size in SIZES]
    opening(bench, lists, rounds)
    scrolling(bench, lists)
    editing(bench, lists)

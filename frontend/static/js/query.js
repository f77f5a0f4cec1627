// Search boxes: they complete names, and the filters beside one write their term into it.

/** @typedef {{ text: string, start: number, about: string }} Completion */

const PAUSE_MS = 80;

/** @param {HTMLInputElement} box */
function complete(box) {
  const list = Object.assign(document.createElement("ul"), { id: `${box.id}-offers` });
  [list.role, list.ariaLabel, list.hidden] = ["listbox", "Completions", true];
  [box.role, box.ariaAutoComplete, box.ariaExpanded] = ["combobox", "list", "false"];
  box.setAttribute("aria-controls", list.id);
  box.after(list);
  /** @type {Completion[]} */
  let offers = [];
  let [chosen, timer, typed] = [-1, 0, ""];
  const beforeCursor = () => box.value.slice(0, box.selectionStart ?? undefined);

  /** @param {number} index */
  function choose(index) {
    chosen = index;
    [...list.children].forEach((item, at) => (item.ariaSelected = String(at === index)));
    if (index < 0) return box.removeAttribute("aria-activedescendant");
    box.setAttribute("aria-activedescendant", `${list.id}-${index}`);
    list.children[index]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Completion[]} found */
  function show(found) {
    offers = found;
    list.replaceChildren(
      ...found.map(({ text, about }, index) => {
        const item = Object.assign(document.createElement("li"), { id: `${list.id}-${index}` });
        item.role = "option";
        item.append(text, Object.assign(document.createElement("small"), { textContent: about }));
        return item;
      }),
    );
    [list.hidden, box.ariaExpanded] = [!found.length, String(found.length > 0)];
    choose(-1);
  }

  async function ask(onlyTimes = false) {
    const asked = beforeCursor();
    const address = `${box.dataset.complete}?${new URLSearchParams({ q: asked })}`;
    const answer = await fetch(address).catch(() => null);
    /** @type {Completion[]} */
    const found = answer?.ok ? (await answer.json()).completions : [];
    if (asked !== beforeCursor() || document.activeElement !== box) return;
    typed = asked;
    show(onlyTimes ? found.filter(({ text }) => /<\d+:00$/.test(text)) : found);
  }

  /** @param {Completion | undefined} offer */
  function take(offer) {
    if (!offer || typed !== beforeCursor()) return;
    const unfinished = /(:|<|^vs\.)$/.test(offer.text);
    // The server counts characters, and the box counts UTF-16 units.
    const start = [...typed].slice(0, offer.start).join("").length;
    box.setRangeText(unfinished ? offer.text : `${offer.text} `, start, typed.length, "end");
    show([]);
    // A field wants its value, and a unit may want a time.
    void ask(!unfinished);
  }

  box.addEventListener("input", () => {
    choose(-1);
    clearTimeout(timer);
    timer = window.setTimeout(() => ask(), PAUSE_MS);
  });
  box.addEventListener("click", () => box.value || ask());
  box.addEventListener("blur", () => show([]));
  box.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && !offers.length) void ask();
    else if (step)
      choose(((chosen < 0 && step < 0 ? 0 : chosen) + step + offers.length) % offers.length);
    else if (event.key === "Escape" && offers.length) show([]);
    else if (["Enter", "Tab"].includes(event.key) && chosen >= 0) take(offers[chosen]);
    else return;
    event.preventDefault();
  });
  list.addEventListener("mousedown", (event) => {
    event.preventDefault();
    const item = /** @type {Element} */ (event.target).closest("li");
    if (item) take(offers[[...list.children].indexOf(item)]);
  });
}

function prepare() {
  for (const box of document.querySelectorAll("input[data-complete]:not([role])")) {
    complete(/** @type {HTMLInputElement} */ (box));
  }
}
prepare();
document.addEventListener("htmx:load", prepare);

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLSelectElement)) return;
  const { term, fills } = target.dataset;
  const when = target.nextElementSibling;
  if (when instanceof HTMLSelectElement && "time" in when.dataset) {
    when.disabled = !target.selectedOptions[0]?.closest("[data-timed]");
    if (when.disabled) when.value = "";
  }
  if (term) {
    const value = `${term}:${target.value}`;
    const field = { type: "hidden", name: "set", value };
    const hidden = Object.assign(document.createElement("input"), field);
    target.form?.append(hidden);
    target.form?.requestSubmit();
    hidden.remove();
  }
  const box = document.getElementById(fills ?? "");
  if (box instanceof HTMLInputElement) [box.value, target.value] = [target.value, ""];
});

/** @param {HTMLElement} row Of controls, whose values make one term. */
function addTerm(row) {
  const controls = /** @type {HTMLInputElement[]} */ ([...row.querySelectorAll("select, input")]);
  const missing = controls.find((one) => "needed" in one.dataset && !one.value.trim());
  if (missing) return missing.focus();
  const term = row.dataset.pattern?.replace(/\{(\d)\}/g, (_, place) => {
    const { value = "", type } = controls[place] ?? {};
    return type === "text" ? value.trim().replaceAll('"', '""') : value;
  });
  const box = document.getElementById(row.parentElement?.dataset.box ?? "");
  if (!(box instanceof HTMLInputElement)) return;
  const before = /\sor\s/i.test(box.value) ? `(${box.value})` : box.value;
  box.value = `${before.trim()} ${term}`.trim();
  box.form?.requestSubmit();
}

document.addEventListener("click", ({ target }) => {
  const row = target instanceof HTMLButtonElement && target.closest("[data-pattern]");
  if (row instanceof HTMLElement) addTerm(row);
});
document.addEventListener("keydown", (event) => {
  const row = event.target instanceof HTMLInputElement && event.target.closest("[data-pattern]");
  if (event.key !== "Enter" || !(row instanceof HTMLElement)) return;
  event.preventDefault();
  addTerm(row);
});

// After Back, a filter would still hold the choice that led away, which this page has not applied.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  for (const form of document.forms) if (form.role === "search") form.reset();
});

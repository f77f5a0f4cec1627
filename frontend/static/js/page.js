// What every page does: forms are sent once and say when they fail; menus, copying and ticking.

// A form whose answer is a download, or whose sending was stopped, leaves the page standing.
const SENDING_MS = 10_000;
const NO_ANSWER = "The server cannot be reached.";

/** @type {Set<EventTarget | null>} The forms and controls whose request is under way. */
const sending = new Set();
/** @type {{ notice: HTMLElement, passing: boolean } | null} */
let failure = null;

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target)) menu.removeAttribute("open");
  }
  if (target.closest("[data-back]")) history.back();

  const copier = target.closest("[data-copy]");
  const source = document.getElementById(copier?.getAttribute("data-copy") ?? "");
  if (copier && source instanceof HTMLInputElement) {
    source.select();
    // Browsers offer the clipboard only over HTTPS and on localhost; the selection serves elsewhere.
    void navigator.clipboard?.writeText(source.value).then(() => (copier.textContent = "Copied"));
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector("details.menu[open]")?.removeAttribute("open");
});

document.addEventListener("change", (event) => {
  const input = /** @type {HTMLInputElement} */ (event.target);
  if (input.matches("[data-autosubmit]")) input.form?.requestSubmit();
  if (input.dataset.checkAll) {
    for (const box of document.getElementsByName(input.dataset.checkAll)) {
      /** @type {HTMLInputElement} */ (box).checked = input.checked;
    }
  }
});

/**
 * Listen ahead of htmx and the page's own scripts, and keep from them what `refuses` picks.
 * @template {"click" | "submit"} Type
 * @param {Type} type
 * @param {(event: DocumentEventMap[Type]) => unknown} refuses
 */
function guard(type, refuses) {
  /** @param {DocumentEventMap[Type]} event */
  const listener = (event) => {
    if (!refuses(event)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener(type, listener, { capture: true });
}

/** @type {(form: HTMLFormElement | null, button: Element | null) => boolean} */
const posts = (form, button) =>
  (button?.getAttribute("formmethod") ?? form?.getAttribute("method"))?.toLowerCase() === "post";

// After a quick answer, a double click's second half lands on a button that nobody has read.
guard("click", ({ detail, target }) => {
  const button = /** @type {Element} */ (target).closest("button");
  if (detail < 2 || !button) return false;
  return button.matches("[hx-post]") || (button.type === "submit" && posts(button.form, button));
});

guard("submit", ({ target, submitter }) => {
  const question = submitter?.dataset.confirm;
  return sending.has(target) || (question && !confirm(question));
});

addEventListener("submit", ({ target, submitter, defaultPrevented }) => {
  if (defaultPrevented || !posts(/** @type {HTMLFormElement} */ (target), submitter)) return;
  sending.add(target);
  setTimeout(() => sending.delete(target), SENDING_MS);
});

addEventListener("pageshow", ({ persisted }) => {
  sending.clear();
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  // Someone who comes back from a failed save must not be greeted by the success before it.
  if (persisted || arrival?.type === "back_forward") takeDownSuccess();
});

function takeDownSuccess() {
  for (const notice of document.querySelectorAll("main > .notice.success")) notice.remove();
}

/**
 * @param {string} text
 * @param {boolean} passing Whether any later answer from the server takes it down.
 */
function showFailure(text, passing) {
  if (failure && passing) return;
  failure?.notice.remove();
  const notice = document.createElement("p");
  const close = document.createElement("button");
  [notice.className, notice.role] = ["notice error floating", "alert"];
  [close.className, close.ariaLabel, close.textContent] = ["quiet small", "Dismiss", "✕"];
  close.addEventListener("click", hideFailure);
  notice.append(text, close);
  failure = { notice: document.body.appendChild(notice), passing };
}

function hideFailure() {
  failure?.notice.remove();
  failure = null;
}

/**
 * What the server's error page says. A proxy's page says nothing of use.
 * @param {XMLHttpRequest} answer
 */
function reasonOf({ status, responseText }) {
  if (!status) return NO_ANSWER;
  const page = new DOMParser().parseFromString(responseText, "text/html");
  const reason = page.querySelector("#why, .notice.error, .errorlist")?.textContent;
  return reason ?? `The server answered ${status}.`;
}

/**
 * @param {string} name
 * @param {(detail: { elt: Element, verb: string, xhr: XMLHttpRequest, requestConfig: { verb: string } }, event: Event) => void} listener
 */
function onHtmx(name, listener) {
  document.addEventListener(`htmx:${name}`, (event) =>
    listener(/** @type {CustomEvent} */ (event).detail, event),
  );
}

// htmx would queue a second request behind the first.
onHtmx("confirm", ({ elt }, event) => sending.has(elt) && event.preventDefault());

onHtmx("beforeSend", ({ elt, xhr, requestConfig }) => {
  const saving = requestConfig.verb !== "get";
  if (saving) sending.add(elt);
  // On the request itself, because its element may have left the page by the time that it ends.
  xhr.addEventListener("loadend", () => sending.delete(elt));
  const ended = () => {
    if (xhr.status && xhr.status < 400) {
      if (saving || failure?.passing) hideFailure();
    } else if (saving) {
      takeDownSuccess();
      const outcome = xhr.status ? "Not saved." : "This may not have been saved.";
      showFailure(`${outcome} ${reasonOf(xhr)}`, false);
    } else showFailure(`This page could not be updated. ${reasonOf(xhr)}`, true);
  };
  for (const type of ["load", "error", "timeout"]) xhr.addEventListener(type, ended);
});

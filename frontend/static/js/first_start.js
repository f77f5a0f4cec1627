// Follows the server while it compiles at its first start.

const notice = /** @type {HTMLElement} */ (document.getElementById("first-start"));

const timer = setInterval(async () => {
  const answer = await fetch(notice.dataset.source ?? "").catch(() => null);
  if (!answer?.ok) return;
  /** @type {{ compiling?: Record<string, string | number> }} */
  const { compiling } = await answer.json();
  if (!compiling) {
    clearInterval(timer);
    // The notice keeps its size, so that nothing moves under the pointer.
    notice.style.height = getComputedStyle(notice).height;
    notice.classList.add("success");
    notice.textContent = "Labelr is ready.";
    return;
  }
  for (const field of notice.querySelectorAll("span")) {
    if (field.dataset.field) field.textContent = String(compiling[field.dataset.field]);
  }
  notice.querySelector("progress")?.setAttribute("value", String(compiling.step));
}, 1000);

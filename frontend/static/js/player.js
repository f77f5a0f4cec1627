// A player's page: printing it, and keeping a lesson's notes and targets from being left behind.

document.getElementById("print")?.addEventListener("click", () => print());

const text = document.querySelector("#lessons textarea");
const unsaved = document.querySelector("#unsaved p");
if (text instanceof HTMLTextAreaElement && unsaved) {
  let saving = false;
  let changed = false;
  // The sheet prints what is typed, in place of the last saved note.
  const copy = () => (unsaved.textContent = text.value.trim());
  copy();
  text.addEventListener("input", copy);
  addEventListener("beforeprint", copy);

  document.getElementById("targets")?.addEventListener("input", ({ target }) => {
    changed = true;
    const keep = target instanceof Element && target.closest(".row")?.querySelector("[name=keep]");
    if (keep instanceof HTMLInputElement && keep !== target) keep.checked = true;
  });
  document.addEventListener("submit", (event) => (saving = event.target === text.form));
  addEventListener("beforeunload", (event) => {
    if ((changed || text.value.trim()) && !saving) event.preventDefault();
    saving = false;
  });
}

// Small behaviours that any page can ask for with a data attribute.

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

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

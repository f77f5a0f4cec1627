// While replays arrive, the page renews itself, but never over what is typed or ticked.

/** @param {Element} field */
function isChanged(field) {
  if (field instanceof HTMLOptionElement) {
    return field.index > 0 && field.selected !== field.defaultSelected;
  }
  return field instanceof HTMLInputElement && field.value !== field.defaultValue;
}

document.addEventListener("htmx:beforeSwap", (event) => {
  const { detail } = /** @type {CustomEvent} */ (event);
  const filters = document.getElementById("filters");
  if (detail.target.id !== "library" || !filters) return;
  const inUse = [...filters.querySelectorAll("input, option")].some(isChanged);
  if (document.querySelector("#results :checked")) {
    detail.shouldSwap = false;
    document.getElementById("arrivals")?.removeAttribute("hidden");
  } else if (inUse || filters.contains(document.activeElement)) {
    detail.target = document.getElementById("results");
    detail.selectOverride = "#results";
  }
});

// A player's page: printing it, and keeping a lesson's notes from being left behind.

document.getElementById("print")?.addEventListener("click", () => print());

const text = document.querySelector("#lessons textarea");
if (text instanceof HTMLTextAreaElement) {
  let saving = false;
  document.addEventListener("submit", (event) => (saving = event.target === text.form));
  addEventListener("beforeunload", (event) => {
    if (text.value.trim() && !saving) event.preventDefault();
    saving = false;
  });
}

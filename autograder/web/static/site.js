// Conveniences. Every page works without them.

const upload = document.querySelector("input[type=file]");
if (upload) {
  const chosen = () => {
    const [file] = upload.files;
    const limit = upload.dataset.maxMb;
    upload.setCustomValidity(file?.size > limit * 2 ** 20 ? `That is over ${limit} MB. Clear its outputs, and save it.` : "");
    if (upload.form.elements.saved) upload.form.elements.saved.value = file?.lastModified ?? "";
  };
  upload.addEventListener("change", chosen);
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (event.dataTransfer.files.length !== 1) return;
    event.preventDefault();
    upload.files = event.dataTransfer.files;
    chosen();
    upload.closest("details")?.setAttribute("open", "");
    upload.form.querySelector("button").focus();
  });
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isBox = target.matches("textarea, select, input:not([type=checkbox])");
  if (key === "Enter" && event.repeat && !target.matches("textarea")) return event.preventDefault();
  if (isBox && key === "Escape") return target.blur();
  const saves = key === "Enter" && (event.ctrlKey || event.metaKey || target.matches("select"));
  const isOwnEnter = key === "Enter" && target.matches("a, button, summary");
  if (!saves && (isBox || isOwnEnter || event.repeat || event.ctrlKey || event.metaKey || event.altKey)) return;
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (!control) return;
  event.preventDefault();
  control.matches("textarea, select, input:not([type=checkbox])") ? control.focus() : control.click();
});

// A browser cannot go Back to the reply to a form. So Back leads to the page that had the form.
if ("isReply" in document.body.dataset && document.referrer.startsWith(`${location.origin}/`)) {
  const leave = () => history.replaceState(null, "", document.referrer);
  addEventListener("submit", leave);
  addEventListener("click", ({ target }) => target.closest("a") && leave());
}

// In marking, the last thing that was done counts: ticks, typed points, or "earns nothing".
const mark = document.querySelector("input[name=nothing]")?.form;
mark?.addEventListener("input", ({ target }) => {
  const { nothing, points } = mark.elements;
  if (target.type === "checkbox" && points) points.value = "";
  if (target === nothing) mark.querySelectorAll("[name^=item]").forEach((item) => (item.checked = false));
  else if (target === points || target.type === "checkbox") nothing.checked = false;
});

// What is too wide for the screen must be reachable by keyboard, to be scrolled.
const sizes = new ResizeObserver((changes) => {
  for (const { target: box } of changes) {
    box.classList.toggle("is-cut-off", box.scrollWidth > box.clientWidth + 2);
    if (box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight + 8) box.tabIndex = 0;
  }
});
document.querySelectorAll(".formula, .work, .output, .output pre").forEach((box) => sizes.observe(box));

// A reload would take a screen reader back to the top each time, so wait until there is news.
const waiting = document.getElementById("grading");
async function awaitNews() {
  const text = await fetch("?wait=1").then((reply) => (reply.status < 500 ? reply.text() : null), () => null);
  const still = text === null ? waiting : new DOMParser().parseFromString(text, "text/html").getElementById("grading");
  if (!still) return location.reload();
  if (still.textContent !== waiting.textContent) waiting.replaceChildren(...still.childNodes);
  setTimeout(awaitNews, 1000);
}
if (waiting) awaitNews();

// Conveniences. Every page works without them.

const upload = document.querySelector("input[type=file]");
if (upload) {
  const checkSize = () => {
    const limit = upload.dataset.maxMb;
    const tooLarge = upload.files[0]?.size > limit * 2 ** 20;
    upload.setCustomValidity(tooLarge ? `That is over ${limit} MB. Clear its outputs, and save it.` : "");
  };
  upload.addEventListener("change", checkSize);
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (event.dataTransfer.files.length !== 1) return;
    event.preventDefault();
    upload.files = event.dataTransfer.files;
    checkSize();
    upload.form.querySelector("button").focus();
  });
}

addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  const isOwnEnter = event.key === "Enter" && event.target.matches("a, button, summary");
  if (typing || isOwnEnter || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (!control) return;
  event.preventDefault();
  control.matches("textarea") ? control.focus() : control.click();
});

// A reload would take a screen reader back to the top each time, so wait until there is news.
async function awaitFeedback() {
  const page = await fetch("?wait=1").then((reply) => reply.text(), () => null);
  if (page === null || page.includes('id="grading"')) setTimeout(awaitFeedback, 1000);
  else location.reload();
}
if (document.getElementById("grading")) awaitFeedback();

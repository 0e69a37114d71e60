// Saves a quiz's answers as they are typed, and shows its clock. Only the server ends the quiz.

const PAUSE_MS = 400, LONGEST_UNSAVED_MS = 2000, RETRY_MS = 2000, NEWS_MS = 20000, TIMEOUT_MS = 10000;
const paper = document.querySelector("form.sitting");
const clock = document.querySelector(".clock");
const timer = clock.querySelector("[role=timer]");
const saveState = clock.querySelector("[role=status]");
const DRAFT = `quiz ${clock.dataset.sitting}`;

class Answer {
  constructor(card) {
    this.card = card;
    this.id = card.dataset.question;
    this.box = card.querySelector("input:not([type])");
    this.ticks = [...card.querySelectorAll(".tick input")];
    this.field = card.querySelector("[type=hidden]");
  }
  get text() {
    return this.box?.value ?? this.ticks.filter((tick) => tick.checked).map((tick) => tick.value).join(", ");
  }
  set text(text) {
    if (this.box && this.box.value !== text) this.box.value = text;
    for (const tick of this.ticks) tick.checked = text.includes(tick.value);
  }
  // What the server may hold, as far as this tab knows: its last word, and all that was sent since.
  get replaces() { return JSON.parse(this.field.value); }
  set replaces(texts) { this.field.value = JSON.stringify([...new Set(texts)]); }
  get isUnsaved() { return this.replaces.some((text) => text !== this.text); }

  // `sent` is what the box had when the request left.
  hear({ text, readAs, fault }, sent, refused) {
    if (refused !== undefined || (this.text !== sent && text !== sent)) this.showClash(this.text);
    else if (this.text !== sent) return void (this.replaces = [text]);
    this.text = text;
    this.replaces = [text];
    if (!this.box) return;
    this.box.setAttribute("aria-invalid", Boolean(fault));
    const reading = this.card.querySelector(".reading");
    const words = fault.replaceAll("`", "") || (readAs && `Read as ${readAs}`);
    if (reading.textContent.trim() === words) return;
    const code = Object.assign(document.createElement("code"), { textContent: readAs });
    reading.replaceChildren(...(readAs ? ["Read as ", code] : [words]));
  }
  showClash(lost) {
    const clash = this.card.querySelector(".clash");
    clash.hidden = lost === null;
    clash.querySelector("code").textContent = lost || "nothing";
  }
}
const answers = [...paper.querySelectorAll("[data-question]")].map((card) => new Answer(card));
const unsaved = () => answers.filter((answer) => answer.isUnsaved);

// What has not reached the server outlasts a reload here. A frame may be denied this storage.
function withStorage(use) {
  try { use(localStorage); } catch {}
}
function keepDraft(answer) {
  const name = `${DRAFT} ${answer.id}`;
  const draft = JSON.stringify({ text: answer.text, replaces: answer.replaces });
  withStorage((store) => (answer.isUnsaved ? store.setItem(name, draft) : store.removeItem(name)));
}
function restoreDraft(answer) {
  withStorage((store) => Object.assign(answer, JSON.parse(store.getItem(`${DRAFT} ${answer.id}`))));
}

let end = null, next = 0, saveBy = null, isBusy = false, isFailing = false;
function setClock(seconds) {
  end = seconds === null ? null : Date.now() + seconds * 1000;
  tick();
}
function tick() {
  if (end === null) return void (timer.textContent = "No time limit");
  const left = Math.max(0, Math.ceil((end - Date.now()) / 1000));
  const [hours, minutes, seconds] = [left / 3600, (left / 60) % 60, left % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  timer.textContent = left ? `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds)} left` : "Time is up";
  clock.classList.toggle("ending", left <= 60);
}
function say(text) {
  if (saveState.textContent !== text) saveState.textContent = text;
  saveState.className = isFailing ? "tag bad" : "quiet";
}
function syncIn(ms) {
  clearTimeout(next);
  next = setTimeout(sync, ms);
}

async function sync() {
  if (isBusy) return;
  isBusy = true;
  saveBy = null;
  const body = new URLSearchParams(), sent = answers.map((answer) => answer.text), changed = unsaved();
  for (const answer of changed) {
    body.set(`answer ${answer.id}`, answer.text);
    body.set(`replaces ${answer.id}`, answer.field.value);
    answer.replaces = [...answer.replaces, answer.text];
    keepDraft(answer);
  }
  const options = { method: "POST", body, keepalive: true, signal: AbortSignal.timeout(TIMEOUT_MS) };
  const reply = await fetch(`${paper.action}/answers`, options).catch(() => null);
  const news = reply?.ok && (await reply.json().catch(() => null));
  isBusy = false;
  isFailing = !news;
  if (isFailing) {
    const why = reply?.status === 401 ? "You are signed out. Sign in again in another tab, or tell the staff" : "No connection. Trying again";
    say(`${unsaved().length ? "Not saved. " : ""}${why}.`);
    return syncIn(RETRY_MS);
  }
  if (news.receipt) {
    answers.forEach(({ id }) => withStorage((store) => store.removeItem(`${DRAFT} ${id}`)));
    return location.replace(news.receipt);
  }
  answers.forEach((answer, place) => {
    if (answer.id in news.answers) answer.hear(news.answers[answer.id], sent[place], news.refused[answer.id]);
    if (changed.includes(answer)) keepDraft(answer);
  });
  setClock(news.secondsLeft);
  say(unsaved().length ? "Saving…" : "All answers saved");
  // Near the end it asks often, to learn of extra time or that the quiz was handed in.
  syncIn(unsaved().length ? PAUSE_MS : Math.min(NEWS_MS, Math.max(1000, (end ?? Infinity) - Date.now())));
}

paper.addEventListener("input", ({ target }) => {
  const answer = answers.find(({ card }) => card.contains(target));
  answer.showClash(null);
  keepDraft(answer);
  paper.querySelector(".doubts")?.remove();
  if (!isFailing) say("Saving…");
  // Someone who types without a pause as the time runs out still has most of it saved.
  saveBy ??= Date.now() + LONGEST_UNSAVED_MS;
  syncIn(Math.min(PAUSE_MS, saveBy - Date.now()));
});
paper.addEventListener("submit", (event) => {
  // Enter only saves. And with no connection, a press would swap the quiz for an error page.
  if (event.submitter?.value && !isFailing) return;
  event.preventDefault();
  sync();
});
addEventListener("focus", sync);
addEventListener("online", sync);
document.addEventListener("visibilitychange", () => (!document.hidden || unsaved().length) && sync());

answers.forEach(restoreDraft);
setClock(clock.dataset.secondsLeft ? Number(clock.dataset.secondsLeft) : null);
setInterval(tick, 250);
sync();

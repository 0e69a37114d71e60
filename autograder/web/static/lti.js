// The steps of a launch that only the browser can take.

const TIMEOUT_MS = 3000;
const form = document.querySelector("form[data-step]");
const { step, key, secret, frame, platform, onward } = form.dataset;

// Ask the LMS's page to keep, or give back, the login's secret. Gives nothing if it will not.
function storage(subject, value) {
  return new Promise((resolve) => {
    const origin = new URL(platform).origin;
    const lms = window.opener ?? window.parent;
    const message_id = crypto.randomUUID();
    setTimeout(resolve, TIMEOUT_MS);
    addEventListener("message", ({ data, origin: sender }) => {
      if (sender === origin && data?.message_id === message_id) resolve(data.error ? null : data);
    });
    (frame === "_parent" ? lms : lms.frames[frame]).postMessage({ subject, message_id, key, value }, origin);
  }).catch(() => null);
}

const steps = {
  async login() {
    const hasCookie = document.cookie.includes(`${key}=`);
    if (hasCookie || (frame && (await storage("lti.put_data", secret)))) location.replace(onward);
    else form.hidden = false;
  },
  async launch() {
    form.elements.secret.value = (await storage("lti.get_data"))?.value ?? "";
    form.submit();
  },
  // An LMS takes the choice only inside its own page. So a new window hands the form back to
  // the frame that opened it. Any other opener is not ours to touch, and that throws.
  return() {
    try {
      window.opener.document.body.appendChild(form).submit();
      window.close();
    } catch {
      form.submit();
    }
  },
  registered() {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
    });
  },
};
steps[step]();

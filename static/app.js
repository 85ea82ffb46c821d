// Every page works without this file. It adds the refresh of a running report, the live
// preview, the upload's progress bar and copy buttons.
"use strict";

// A running report reloads once it has ended, and not before, so focus and scrolling stay put.
// Until then only its verdict card is replaced, when that has changed. A build that waits also
// reloads whenever the state in the attribute changes.
if (document.querySelector("[data-running]")) {
  const poll = async () => {
    try {
      const reply = await fetch(location.href);
      if (reply.ok) {
        const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("[data-running]");
        const shown = document.querySelector("[data-running]");
        if (fresh?.dataset.running !== shown.dataset.running) return location.reload();
        if (!shown.isEqualNode(fresh)) shown.replaceWith(fresh);
      }
    } catch {
      // The server may be restarting; the next poll will tell.
    }
    setTimeout(poll, 3000);
  };
  setTimeout(poll, 3000);
}

// The server renders the preview; this only asks for it and puts the pieces in place.
for (const form of document.querySelectorAll("form[data-preview]")) {
  let timer, pending;
  const refresh = async () => {
    pending?.abort();
    pending = new AbortController();
    const stale = form.querySelector("[data-stale]");
    try {
      const body = new URLSearchParams(new FormData(form));
      const reply = await fetch(form.dataset.preview, { method: "POST", body, signal: pending.signal });
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      const pieces = page.querySelectorAll("[data-live]");
      const invalid = new Set([...page.querySelectorAll("[data-invalid]")].map((e) => e.dataset.invalid));
      for (const piece of pieces) document.getElementById(piece.id)?.replaceChildren(...piece.childNodes);
      for (const field of form.elements) field.ariaInvalid = invalid.has(field.name) ? "true" : null;
      stale.hidden = pieces.length > 0;
    } catch (error) {
      if (error.name !== "AbortError") stale.hidden = false;
    }
  };
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, 200);
  });
}

for (const form of document.querySelectorAll("form[data-upload]")) {
  const busy = (on) => {
    form.querySelector(".busy").hidden = !on;
    form.querySelector("button.primary").hidden = on;
  };
  form.addEventListener("submit", () => busy(true));
  addEventListener("pageshow", () => busy(false)); // the Back button brings the form back as it was left
}

if (navigator.clipboard) {
  for (const button of document.querySelectorAll("button[data-copy]")) {
    button.hidden = false;
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(button.previousElementSibling.textContent);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy"), 2000);
    });
  }
}

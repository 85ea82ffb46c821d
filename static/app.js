// Every page works without this file. It adds the refresh of a running report, the live
// preview, uploads that keep their files, a guard against double clicks, and copy buttons.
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

// Puts the pieces of a page that the server rendered in place, and reports whether it had any.
function showLiveParts(form, page) {
  const pieces = page.querySelectorAll("[data-live]");
  const invalid = new Set([...page.querySelectorAll("[data-invalid]")].map((e) => e.dataset.invalid));
  for (const piece of pieces) document.getElementById(piece.id)?.replaceChildren(...piece.childNodes);
  for (const field of form.elements) field.ariaInvalid = invalid.has(field.name) ? "true" : null;
  return pieces.length > 0;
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
      stale.hidden = showLiveParts(form, page);
    } catch (error) {
      if (error.name !== "AbortError") stale.hidden = false;
    }
  };
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, 200);
  });
  // Enter presses the form's first button: it saves from the note, and previews from any other field.
  form.addEventListener("keydown", (event) => (form.elements.action[0].value = event.target.name === "note" ? "save" : "preview"));
}

// The second click of a double click may come down on the next page, where another button has taken the place.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")?.form?.method === "post") event.preventDefault();
});

// A page cannot fill a field with files, so an upload stays on its page until it has gone through.
for (const form of document.querySelectorAll('form[enctype="multipart/form-data"]')) {
  let pending;
  const busy = (controller) => {
    pending = controller;
    const bar = form.querySelector(".busy");
    if (bar) bar.hidden = !pending;
    form.querySelector("button.primary").hidden = Boolean(bar && pending);
  };
  const warn = (...content) => {
    const notice = Object.assign(document.createElement("div"), { className: "notice bad", role: "alert" });
    notice.appendChild(document.createElement("div")).append(...content);
    document.querySelector("[role=alert]")?.remove();
    form.firstElementChild.after(notice); // the form's key stays its first field
    notice.scrollIntoView({ block: "nearest" });
  };
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (pending) return;
    busy(new AbortController());
    try {
      const reply = await fetch(form.action, { method: "POST", body: new FormData(form), signal: pending.signal });
      if (reply.redirected) return location.assign(reply.url);
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      showLiveParts(form, page);
      form.querySelector("details:has([data-invalid])")?.setAttribute("open", "");
      const reason = page.querySelector("[role=alert]") ?? page.querySelector("h1 + p"); // that of an error page
      warn(...(reason?.childNodes ?? [`The server answered ${reply.status}.`]));
    } catch (error) {
      if (error.name !== "AbortError") warn("The upload broke off. If a file has changed, choose it again; then send the form again.");
    } finally {
      busy(null);
    }
  });
  form.querySelector(".busy button")?.addEventListener("click", () => pending?.abort());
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

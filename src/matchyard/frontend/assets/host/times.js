// Shows each time in the viewer's own zone, also in parts of the page that come later.

/** @type {Intl.DateTimeFormatOptions} */
const STYLE = {
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
};

function show() {
  for (const time of document.querySelectorAll("time")) {
    const text = new Date(time.dateTime).toLocaleString(undefined, STYLE);
    if (time.textContent !== text) time.textContent = text;
  }
}

show();
new MutationObserver(show).observe(document.body, { childList: true, subtree: true });

export {};

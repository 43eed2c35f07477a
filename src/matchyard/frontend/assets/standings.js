// Keeps a live contest's tables up to date.
import { find, html } from "matchyard/page.js";

const FOCUSABLE = "a[href], [tabindex]";
let shown = "";

const notice = html("p", { id: "frozen", class: "card problem", role: "alert", hidden: true });
notice.append("The server is not answering, so this page is not being updated.");
document.querySelector("main")?.before(notice);

async function refresh() {
  const reply = await fetch(location.pathname + location.search);
  if (!reply.ok) throw new Error(reply.statusText);
  const tag = reply.headers.get("etag");
  if (!tag || tag === shown) return;
  // This is the server's own page, in which every name is already escaped.
  const fresh = livePart(new DOMParser().parseFromString(await reply.text(), "text/html"));
  const old = livePart(document);
  shown = tag;
  if (!fresh || !old || fresh.isEqualNode(old)) return;
  const scrolled = [...old.querySelectorAll(".scroll")].map((each) => each.scrollLeft);
  const focused = document.activeElement?.matches(`main :is(${FOCUSABLE})`)
    ? identity(document.activeElement)
    : null;
  old.replaceWith(fresh);
  fresh.querySelectorAll(".scroll").forEach((each, place) => (each.scrollLeft = scrolled[place] ?? 0));
  const successor = [...fresh.querySelectorAll(FOCUSABLE)].find(
    (each) => focused && identity(each) === focused,
  );
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/** A page with a form marks the part that may be replaced. @param {Document} page */
function livePart(page) {
  return page.querySelector("#live") ?? page.querySelector("main");
}

/** What stays the same about a link or a table when the standings change order. @param {Element} element */
function identity(element) {
  return element.ariaLabel || element.getAttribute("title") || element.getAttribute("href");
}

for (;;) {
  await new Promise((resume) => setTimeout(resume, 1000));
  if (!document.hidden)
    find("frozen").hidden = await refresh().then(
      () => true,
      () => false,
    );
}

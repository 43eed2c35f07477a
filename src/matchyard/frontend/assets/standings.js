// Keeps a live contest's tables up to date.

let shown = "";

async function refresh() {
  const reply = await fetch(location.pathname);
  const tag = reply.headers.get("etag");
  if (!tag || tag === shown) return;
  shown = tag;
  // This is the server's own page, in which every name is already escaped.
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("main");
  const old = document.querySelector("main");
  if (!fresh || !old || fresh.isEqualNode(old)) return;
  const scrolled = [...old.querySelectorAll(".scroll")].map((each) => each.scrollLeft);
  old.replaceWith(fresh);
  fresh.querySelectorAll(".scroll").forEach((each, place) => (each.scrollLeft = scrolled[place] ?? 0));
}

for (;;) {
  await new Promise((resume) => setTimeout(resume, 1000));
  if (!document.hidden) await refresh().catch(() => {}); // the server may come back
}

export {};

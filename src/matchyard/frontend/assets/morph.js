// Brings a part of a page up to date in place. What stays keeps its scroll, selection, focus and input.

/** Makes `old` like `fresh`, from which it may take nodes. @param {Node} old @param {Node} fresh */
export function morph(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.isEqualNode(fresh) || isTheViewers(old, fresh)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  morphChildren(old, fresh);
}

/** Whether the viewer or a script has a say in it. @param {Element} old @param {Element} fresh */
function isTheViewers(old, fresh) {
  const isSameTime = old.matches("time") && old.getAttribute("datetime") === fresh.getAttribute("datetime");
  return isSameTime || old.matches("textarea, input:not([type=hidden]), input[name=key]");
}

/** @param {Element} old @param {Element} fresh */
function morphChildren(old, fresh) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const child of old.childNodes) {
    const key = identity(child);
    (spare.get(key) ?? spare.set(key, []).get(key))?.push(child);
  }
  const wanted = [...fresh.childNodes].map((child) => {
    const kept = spare.get(identity(child))?.shift();
    if (kept) morph(kept, child);
    return kept ?? child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  // A node that is moved loses its focus and selection, so the others move around the one that has them.
  const held = [getSelection()?.isCollapsed ? null : getSelection()?.anchorNode, document.activeElement]
    .map((node) => wanted.find((child) => node && child.contains(node)))
    .find(Boolean);
  let next = old.firstChild;
  for (const child of wanted) {
    if (child === next || child === held) next = child.nextSibling;
    else old.insertBefore(child, next);
  }
}

/** Returns what stays the same about a node when its content or its place changes. @param {Node} node */
function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const link = node.matches("tr, li") ? node.querySelector("[href]")?.getAttribute("href") : null;
  const heading = node.matches("tr") ? node.querySelector("th[scope=row]")?.textContent : null;
  const named = node.matches("option") ? "value" : node.matches("form") ? "action" : "aria-label";
  const key = node.getAttribute("id") || node.getAttribute("data-key") || node.getAttribute(named);
  return `${node.nodeName} ${key || heading || link || ""}`;
}

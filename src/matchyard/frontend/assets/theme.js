// A plain script in the head, so that a chosen theme is in place before the first paint.
{
  const root = document.documentElement;
  try {
    root.style.colorScheme = localStorage.theme ?? "";
  } catch {
    // Storage is blocked, so the system's theme stands.
  }
  addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.closest("#theme"))) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.style.colorScheme = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
    dispatchEvent(new Event("theme"));
    localStorage.theme = root.style.colorScheme;
  });
}

// What outlasts a reload. Each tab keeps its own values, and a new tab starts from those that were written last.

const PREFIX = "arc-society/1/";

// A browser may forbid storage or have no room left, and the page must work without.
export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(PREFIX + name) ?? localStorage.getItem(PREFIX + name));
  } catch {
    return null;
  }
}

// Returns whether it was kept.
export function keep(name, value, { isForNewTabs = true } = {}) {
  try {
    const text = JSON.stringify(value);
    sessionStorage.setItem(PREFIX + name, text);
    if (isForNewTabs) localStorage.setItem(PREFIX + name, text);
    return true;
  } catch {
    return false;
  }
}

// Keeps the key to this tab's session in sessionStorage, which outlives a reload and which no other tab can read.
const NAME = "bnexplore";

function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(NAME)) ?? {};
  } catch {
    return {}; // The browser allows no storage, so a reload starts afresh.
  }
}

function keep(left) {
  const { token, has_work } = window.bnexploreTab;
  try {
    sessionStorage.setItem(NAME, JSON.stringify({ token, has_work, left }));
  } catch {}
}

function listen() {
  // Streamlit adds a step to the history whenever the address takes a new setting, though Back can't undo it.
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) =>
    new URL(url, location).pathname === location.pathname ? history.replaceState(state, title, url) : push(state, title, url);
  // A duplicated tab gets a copy of the storage too, but without the mark of a page that has left.
  addEventListener("pagehide", () => {
    keep(true);
    navigator.sendBeacon(window.bnexploreTab.leaving, window.bnexploreTab.token);
  });
  // The Back button can restore a page that has said that it left.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  addEventListener("beforeunload", (event) => window.bnexploreTab.unsaved && event.preventDefault());
}

export default function ({ data, setStateValue }) {
  if (data.asking) {
    const { token, has_work, left } = recall();
    setStateValue("earlier", { asked: data.token, token, has_work, left: left || document.wasDiscarded });
    return;
  }
  if (!window.bnexploreTab) listen();
  window.bnexploreTab = data;
  keep(false);
}

// Shows the panels of a network figure. The SVG comes escaped from Python; all other text goes in as textContent.

const LARGEST_ZOOM = 1.6;
const SMALLEST_ZOOM = 0.6;
const SMALLEST_ZOOM_IN_GRID = 0.72;
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function drawing(svg) {
  const holder = element("div", "drawing");
  holder.innerHTML = svg;
  return holder;
}

function button(text, description, action) {
  const made = element("button", "", text);
  made.setAttribute("aria-label", description);
  made.onclick = action;
  return made;
}

function buildPanel(panel, actions) {
  const header = element("header", "", element("span", "title", panel.title), ...(panel.svg ? actions : []));
  const parts = [header, element("p", "subtitle", panel.subtitle), element("p", "note", panel.note)];
  const made = element("section", panel.highlighted ? "panel highlighted" : "panel", ...parts);
  if (panel.svg) made.append(drawing(panel.svg));
  return made;
}

function showPanels(root, data, setTriggerValue) {
  const { only } = root.view;
  const grid = root.querySelector(".panels");
  const single = only !== null || data.panels.length === 1;
  const places = only === null ? [...data.panels.keys()] : [only];
  const enlarge = (place) => () => {
    root.view.only = only === null ? place : null;
    showPanels(root, data, setTriggerValue);
    grid.querySelector(`[data-place="${place}"] button`).focus();
  };
  grid.replaceChildren(
    ...places.map((place) => {
      const panel = data.panels[place];
      const size = only === null ? "Enlarge" : "Show all";
      const name = panel.title || "the network";
      const actions = [button("Drag", `Drag the nodes of ${name}`, () => setTriggerValue("drag", [place, panel.title]))];
      if (!data.slider && data.panels.length > 1) actions.unshift(button(size, `${size}: ${panel.title}`, enlarge(place)));
      const made = buildPanel(panel, actions);
      made.dataset.place = place;
      return made;
    }),
  );
  grid.style.setProperty("--columns", single ? 1 : data.columns);
  grid.style.setProperty("--fewer-columns", single ? 1 : data.columns === 4 ? 2 : data.columns);
  grid.style.setProperty("--least-height", `${data.height}px`);
  grid.style.setProperty("--least-width", `${SMALLEST_ZOOM_IN_GRID * data.width}px`);
  grid.classList.toggle("single", single);
  grid.classList.toggle("pickable", data.pickable);
  for (const svg of grid.querySelectorAll("svg")) {
    svg.style.maxWidth = `${LARGEST_ZOOM * data.width}px`;
    if (single) svg.style.minWidth = `${SMALLEST_ZOOM * data.width}px`;
  }
  // One stop for Tab in each panel. The arrow keys go from link to link.
  for (const link of data.pickable ? grid.querySelectorAll(".link") : []) {
    link.setAttribute("tabindex", link.previousElementSibling ? -1 : 0);
    link.setAttribute("role", "button");
  }
  markChosen(root);
  markColumn(root);
}

// The two variables are marked too, since a panel may lack the link.
function markChosen(root) {
  const { chosen } = root.view;
  const ends = chosen?.split("-") ?? [];
  for (const link of root.querySelectorAll(".link")) link.classList.toggle("chosen", link.dataset.pair === chosen);
  for (const panel of root.querySelectorAll(".panel")) {
    panel.querySelectorAll(".node").forEach((node, i) => node.classList.toggle("chosen", ends.includes(`${i}`)));
  }
}

function heading(text, scope) {
  return Object.assign(element("th", "", element("span", "", text)), { scope });
}

// A table beside the network, with one column for each stop of the slider.
function showTracks(root, slider) {
  const holder = root.querySelector(".tracks");
  holder.hidden = !slider?.tracks.length;
  if (holder.hidden) return;
  const cell = (text) => element("td", text === "●" ? "on" : "", text);
  const groups = slider.tracks.map(([title, rows]) => {
    const lines = rows.map(([name, cells]) => element("tr", "", heading(name, "row"), ...cells.map(cell)));
    const top = Object.assign(heading(title, "rowgroup"), { colSpan: slider.values.length + 1 });
    return element("tbody", "", ...(title ? [element("tr", "", top)] : []), ...lines);
  });
  const stops = [slider.label, ...slider.values].map((value) => heading(value, "col"));
  const upright = slider.values.join("").length > 30 ? "upright" : "";
  holder.replaceChildren(element("table", "", element("thead", upright, element("tr", "", ...stops)), ...groups));
}

function markColumn(root) {
  for (const cell of root.querySelectorAll(".tracks :is(td, th)")) {
    cell.classList.toggle("at", cell.cellIndex === root.view.only + 1);
  }
}

function connectSlider(root, data, setStateValue, show) {
  const scrubber = root.querySelector(".scrubber");
  scrubber.hidden = !data.slider;
  if (!data.slider) return;
  const input = scrubber.querySelector("input");
  const moveTo = (place) => {
    root.view.only = place;
    scrubber.querySelector("output").textContent = data.slider.values[place];
    input.setAttribute("aria-valuetext", data.slider.values[place]);
  };
  scrubber.querySelector("span").textContent = data.slider.label;
  input.max = data.panels.length - 1;
  // A late answer from the server must not pull the slider from under the user's hand.
  if (!(input.matches(":focus") && root.view.moved)) input.value = data.slider.at;
  moveTo(input.valueAsNumber);
  input.oninput = () => {
    root.view.moved = true;
    moveTo(input.valueAsNumber);
    show();
  };
  input.onchange = () => setStateValue("value", [data.slider.scope, data.slider.values[input.valueAsNumber]]);
}

function connectLinks(root, data, setTriggerValue) {
  const grid = root.querySelector(".panels");
  const pairAt = (event) => event.target.closest(".link")?.dataset.pair;
  // These return nothing: a handler that returns false cancels the key, and Tab could then never leave the figure.
  const pick = (event) => {
    if (!data.pickable || !pairAt(event)) return;
    event.preventDefault();
    setTriggerValue("pick", pairAt(event).split("-").map((place) => data.names[place]));
  };
  grid.onclick = pick;
  grid.onkeydown = (event) => {
    if (event.key === "Enter" || event.key === " ") pick(event);
    if (event.key in STEPS && pairAt(event)) {
      event.preventDefault();
      const links = [...event.target.parentNode.querySelectorAll(".link")];
      const next = links.at((links.indexOf(event.target) + STEPS[event.key]) % links.length);
      for (const link of links) link.setAttribute("tabindex", link === next ? 0 : -1);
      next.focus();
    }
  };
  grid.onpointerleave = grid.onpointerover = (event) => {
    const pair = pairAt(event);
    for (const link of grid.querySelectorAll(".link")) link.classList.toggle("lit", link.dataset.pair === pair);
  };
}

export default function ({ parentElement, data, setStateValue, setTriggerValue }) {
  const root = parentElement.querySelector(".figure");
  // Streamlit loads this module before each call, and does not cancel an outdated call.
  if (data.version < root.version) return;
  root.version = data.version;
  const show = () => showPanels(root, data, setTriggerValue);
  const titles = data.panels.map((panel) => panel.title).join();
  if (root.view?.titles !== titles) root.view = { titles, only: null };
  const shown = JSON.stringify([data.panels, data.slider?.tracks, data.pickable]);
  const [before, place] = [root.view.shown, root.view.only];
  Object.assign(root.view, { chosen: data.chosen, shown });
  root.querySelector(".legend").replaceChildren(
    ...data.legend.map(([sample, text]) => element("li", "", drawing(sample).firstChild, text)),
  );
  connectSlider(root, data, setStateValue, show);
  connectLinks(root, data, setTriggerValue);
  // Drawing the same panels again would take the keyboard's focus off the link that was just picked.
  if (shown === before && root.view.only === place) return markChosen(root);
  showTracks(root, data.slider);
  show();
}

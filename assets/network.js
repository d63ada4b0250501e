// Shows the panels of a network figure. The SVG comes escaped from Python; all other text goes in as textContent.

const LARGEST_ZOOM = 1.6;
const SMALLEST_ZOOM = 0.6;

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
      const actions = [button("Drag", `Drag the nodes of ${name}`, () => setTriggerValue("drag", place))];
      if (!data.slider && data.panels.length > 1) actions.unshift(button(size, `${size}: ${panel.title}`, enlarge(place)));
      const made = buildPanel(panel, actions);
      made.dataset.place = place;
      return made;
    }),
  );
  grid.style.setProperty("--columns", single ? 1 : data.columns);
  grid.style.setProperty("--least-height", `${data.height}px`);
  grid.classList.toggle("single", single);
  grid.classList.toggle("pickable", data.pickable);
  for (const svg of grid.querySelectorAll("svg")) {
    svg.style.maxWidth = `${LARGEST_ZOOM * data.width}px`;
    if (single) svg.style.minWidth = `${SMALLEST_ZOOM * data.width}px`;
  }
  if (single && data.pickable) {
    for (const link of grid.querySelectorAll(".link")) {
      link.setAttribute("tabindex", 0);
      link.setAttribute("role", "button");
    }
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
  input.onchange = () => setStateValue("value", data.slider.values[input.valueAsNumber]);
}

function connectLinks(root, data, setTriggerValue) {
  const grid = root.querySelector(".panels");
  const pairAt = (event) => event.target.closest(".link")?.dataset.pair;
  // These return nothing: a handler that returns false cancels the key, and Tab could then never leave the figure.
  const pick = (event) => {
    if (!data.pickable || !pairAt(event)) return;
    event.preventDefault();
    setTriggerValue("pick", pairAt(event));
  };
  grid.onclick = pick;
  grid.onkeydown = (event) => {
    if (event.key === "Enter" || event.key === " ") pick(event);
  };
  grid.onpointerover = (event) => {
    const pair = pairAt(event);
    for (const link of grid.querySelectorAll(".link")) link.classList.toggle("lit", link.dataset.pair === pair);
  };
}

export default function ({ parentElement, data, setStateValue, setTriggerValue }) {
  const root = parentElement.querySelector(".figure");
  const show = () => showPanels(root, data, setTriggerValue);
  const titles = data.panels.map((panel) => panel.title).join();
  if (root.view?.titles !== titles) root.view = { titles, only: null };
  root.querySelector(".legend").replaceChildren(
    ...data.legend.map(([sample, text]) => element("li", "", drawing(sample).firstChild, text)),
  );
  connectSlider(root, data, setStateValue, show);
  connectLinks(root, data, setTriggerValue);
  show();
}

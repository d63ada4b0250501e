// Runs before the page's own scripts. `window.unfinished()` names what the page has started and not yet finished.
(() => {
  // Field numbers in Streamlit's BackMsg and ForwardMsg, and a value of the last.
  const [RERUN_SCRIPT, NEW_SESSION, SCRIPT_FINISHED, EARLY_FOR_RERUN] = FIELDS;
  // A slider or a grid waits for further edits before it sends one. Longer timers hide toasts and watch the connection.
  const LONGEST_DEBOUNCE = 400;
  const timers = new Set();
  let [asked, running, requests] = [false, false, 0];

  function fieldsOf(data) {
    const [bytes, fields] = [new Uint8Array(data), new Map()];
    let at = 0;
    const varint = () => (bytes[at] & 128 ? (bytes[at++] & 127) + 128 * varint() : bytes[at++]);
    while (at < bytes.length) {
      const [tag, value] = [varint(), varint()];
      fields.set(tag >> 3, value);
      if ((tag & 7) === 2) at += value;
    }
    return fields;
  }

  window.WebSocket = class extends WebSocket {
    constructor(...args) {
      super(...args);
      this.addEventListener("close", () => (asked = running = false));
      this.addEventListener("message", ({ data }) => {
        const fields = fieldsOf(data);
        if (fields.has(NEW_SESSION)) [asked, running] = [false, true];
        if (fields.has(SCRIPT_FINISHED)) running = fields.get(SCRIPT_FINISHED) === EARLY_FOR_RERUN;
      });
    }

    send(data) {
      asked ||= fieldsOf(data).has(RERUN_SCRIPT);
      super.send(data);
    }
  };

  const { setTimeout: start, clearTimeout: stop, fetch: get } = window;
  window.setTimeout = (action, delay, ...args) => {
    const timer = start(() => (timers.delete(timer), action(...args)), delay);
    if (!(delay > LONGEST_DEBOUNCE)) timers.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => (timers.delete(timer), stop(timer));
  window.fetch = (...args) => (requests++, get(...args).finally(() => requests--));
  const { send } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.send = function (body) {
    requests++;
    this.addEventListener("loadend", () => requests--);
    send.call(this, body);
  };

  // A component's script is imported when it is first shown, and again before each of its updates.
  const isBlank = (it) => it.shadowRoot?.querySelector(".panels:empty");
  const isEnding = (it) => it.playState === "running" && it.effect.getComputedTiming().endTime < Infinity;
  window.unfinished = () =>
    Object.entries({
      "a run": asked || running || !document.querySelector('[data-test-script-state="notRunning"]'),
      "a timer": timers.size,
      "a request": requests,
      "an element": document.querySelector('[data-testid="stSkeleton"]'),
      "a network": [...document.querySelectorAll("div")].some(isBlank),
      "an animation": document.getAnimations().some(isEnding),
    }).flatMap(([name, found]) => (found ? [name] : []));
})();

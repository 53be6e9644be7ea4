// The page's connection, its headline and its controls. The server holds all state.

import { $, element, inWords, onTab, setItems, setText } from "./dom.js";
import { showPlots } from "./plots.js";
import { setUpTraining, showTraining } from "./training.js";

const STALE_AFTER_MS = 1500;
const RETRY_MS = 1000;
// Of viser's page, only the 3D canvas is wanted.
const SCENE_STYLE = `html { color-scheme: dark; }
  html, body, body * { background: transparent !important; }
  body * { visibility: hidden !important; }
  body canvas { visibility: visible !important; }`;

let socket;
let view;
let heardAt = performance.now();
let sliding = false;

function connect() {
  socket = new WebSocket(`ws://${location.host}${location.pathname}live`);
  socket.onopen = () => send("look");
  socket.onmessage = (event) => {
    view = JSON.parse(event.data);
    show();
    // Asking for each view keeps a slow page from falling behind.
    send("look");
    heardAt = performance.now();
  };
  socket.onclose = () => {
    showStale();
    setTimeout(connect, RETRY_MS);
  };
}

function send(action, details = {}) {
  if (socket.readyState === WebSocket.OPEN) {
    socket.send(JSON.stringify({ do: action, seen: view?.time, ...details }));
  }
}

function showHeadline({ word, reason, advice, tone }) {
  $("headline").dataset.tone = tone;
  $("status").classList.toggle("long", reason.length > 55);
  setText($("word"), word);
  setText($("reason"), `: ${reason}`);
  setText($("advice"), advice);
  $("status").title = `${word}: ${reason}`;
  document.title = `${word} · Bionic arm`;
}

function showStale() {
  document.body.classList.add("stale");
  $("main").inert = true;
  showHeadline({
    word: "No connection",
    reason: "the arm's state is unknown",
    advice: "This page may not be able to stop it. After a restart, open the newly printed address.",
    tone: "alarm",
  });
}

function show() {
  document.body.classList.remove("stale");
  $("main").inert = false;
  showHeadline(view.headline);
  showControls();
  showStage();
  showHealth();
  showSimulation();
  showTraining(view);
  showPlots(view);
}

function showControls() {
  const { state, bridge, nodes, answer, headline } = view;
  const engaged = bridge.engaged === "True";
  $("calibrate").disabled = !nodes.angles || view.countdown !== null;
  $("calibrate").classList.toggle("next", nodes.angles?.values.calibrated === "");
  $("engage").disabled = state !== "disengaged" || view.countdown !== null;
  $("engage").classList.toggle("next", headline.tone === "ready");
  $("disengage").disabled = !engaged;
  $("reset").disabled = state !== "stopped";
  $("reset").classList.toggle("next", state === "stopped");

  if (!sliding) $("speed").value = Math.round(100 * (bridge.speed ?? 0));
  setText($("speed-text"), state ? `${$("speed").value} %` : "");
  $("source").disabled = engaged;
  $("source").title = engaged ? "Disengage to change the source" : "";
  showChoice($("source"), bridge.source);

  const recorder = nodes.recorder?.values ?? {};
  const recording = recorder.recording === "True";
  for (const button of document.querySelectorAll(".record")) {
    button.dataset.do = recording ? "end_recording" : "start_recording";
    button.disabled = !recorder.recording;
    setText(button, recording ? `Finish (${Math.floor(recorder.seconds)} s)` : "Record");
  }
  const paused = nodes.player?.values.paused === "True";
  $("play").hidden = !nodes.player;
  $("play").dataset.do = paused ? "resume" : "pause";
  setText($("play"), paused ? "Play" : "Pause");

  setText($("answer"), answer.message);
  $("answer").title = answer.message;
  $("answer").classList.toggle("refused", !answer.accepted);
}

// A list shows what the node has, not what was asked for; but it is left alone while in use.
function showChoice(select, value) {
  if (document.activeElement !== select) select.value = value;
}

function showStage() {
  const kinds = { True: "Simulated arm", False: "Real arm" };
  setText($("arm-kind"), kinds[view.bridge.simulated] ?? "");
  $("arm-kind").classList.toggle("real", view.bridge.simulated === "False");
  const markers = view.nodes.angles ? Object.entries(view.markers) : [];
  setItems($("markers"), markers, ([role, sight]) =>
    element("li", { className: sight, title: sight }, sight === "seen" ? role : `${role}: ${sight}`),
  );
  $("calibration").hidden = view.countdown === null;
  setText($("countdown"), String(Math.max(Math.ceil(view.countdown), 1)));
  setText($("side"), view.side);
}

function showHealth() {
  const nodes = Object.entries(view.nodes);
  const blankRow = () => element("tr", {}, ...[0, 1, 2, 3].map(() => element("td")));
  setItems($("nodes"), Object.keys(view.nodes), blankRow);
  nodes.forEach(([name, { level, message, values }], index) => {
    const row = $("nodes").children[index];
    const rate = Number(values.rate_hz) ? Number(values.rate_hz).toFixed(0) : "";
    const latency = values.latency_ms ? Number(values.latency_ms).toFixed(1) : "";
    [name, message, rate, latency].forEach((text, cell) => setText(row.cells[cell], text));
    row.className = ["well", "warning"][level] ?? "error";
    row.title = message;
  });
}

function showSimulation() {
  const person = view.nodes.sim_person?.values;
  $("simulation-tab").hidden = !person?.action;
  if (!person?.action) return;
  setItems($("action"), view.actions, (name) => element("option", { value: name }, inWords(name)));
  showChoice($("action"), person.action);
  const hidden = person.hidden.split(", ").filter(Boolean);
  const roles = Object.keys(view.markers).map((role) => [role, hidden.includes(role)]);
  setItems($("hide"), roles, ([role, isHidden]) => {
    const button = element("button", { value: role }, role);
    button.setAttribute("aria-pressed", isHidden);
    return button;
  });
}

function toggleHidden({ target }) {
  if (!target.value) return;
  const hidden = [...$("hide").children].filter(
    (button) => (button.getAttribute("aria-pressed") === "true") !== (button === target),
  );
  send("hide", { value: hidden.map((button) => button.value) });
}

// Space must stop the arm even on a focused Engage button, which it would otherwise press.
function onKey(event) {
  const isTyping = event.target.type === "text";
  if (event.key !== "Escape" && (event.key !== " " || isTyping)) return;
  event.preventDefault();
  if (event.type === "keydown" && !event.repeat) send("stop");
}

function listenForStop(target) {
  target.addEventListener("keydown", onKey, true);
  target.addEventListener("keyup", onKey, true);
}

function setUpScene() {
  $("scene").onload = () => {
    const inner = $("scene").contentWindow;
    const style = new inner.CSSStyleSheet();
    style.replaceSync(SCENE_STYLE);
    inner.document.adoptedStyleSheets = [style];
    listenForStop(inner);
  };
  $("scene").src = "scene?darkMode";
}

function setUpControls() {
  listenForStop(window);
  // On the way down: a hurried hand may slide off the button before it lets go.
  $("stop").onpointerdown = () => send("stop");
  document.addEventListener("click", ({ target }) => {
    const action = target.closest("[data-do]")?.dataset.do;
    if (action) send(action);
  });
  $("speed").oninput = () => (sliding = true);
  $("speed").onchange = () => {
    send("speed", { value: $("speed").value / 100 });
    setTimeout(() => (sliding = false), 500);
  };
  for (const name of ["source", "action"]) {
    $(name).onchange = () => {
      send(name, { value: $(name).value });
      $(name).blur();
    };
  }
  $("hide").onclick = toggleHidden;
  onTab($("detail-tabs"), (chosen) => {
    for (const panel of document.querySelectorAll(".panel")) panel.hidden = panel.id !== chosen;
  });
}

setUpControls();
setUpTraining(send);
setUpScene();
connect();
setInterval(() => performance.now() - heardAt > STALE_AFTER_MS && showStale(), 250);

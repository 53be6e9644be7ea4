// The guided flow: record, train, review, use.

import { $, element, inWords, setItems, setText } from "./dom.js";

const GUIDANCE = {
  mocap: "Two takes or more, 20 s each, of the motions that the arm will follow, with all markers in view.",
  mmg: "A minute or more of each joint's full range, slow and fast, with markers or IMUs on for the true angles.",
};
const ESTIMATORS = { mocap: "angles", mmg: "mmg_angles" };
const GOOD_R2 = 0.8;
const USABLE_R2 = 0.5;

const unticked = new Set();
let shownStep;

export function setUpTraining(send) {
  const kind = () => $("kind").value;
  $("earlier").onkeydown = ({ key, target }) => {
    if (key !== "Enter") return;
    send("add_take", { value: target.value });
    target.select();
  };
  $("takes").onchange = ({ target }) => unticked[target.checked ? "delete" : "add"](target.value);
  $("train").onclick = () => {
    const takes = [...$("takes").querySelectorAll(":checked")].map((box) => box.value);
    send("train", { kind: kind(), takes, update: $("update").checked });
  };
  $("use").onclick = () => send("use_model", { kind: kind() });
  $("revert").onclick = () => send("revert_model", { kind: kind() });
}

export function showTraining({ training, nodes, bridge }) {
  const kind = $("kind").value;
  const running = training.state === "running";
  const state = training.kind === kind ? training.state : "idle";
  const done = state === "done";
  const inUse = done && training.models[kind] === training.output;
  const engaged = bridge.engaged === "True";

  setText($("guidance"), missingFor(kind, nodes) || GUIDANCE[kind]);
  setItems($("takes"), training.takes, ({ path, name, seconds }) => {
    const box = element("input", { type: "checkbox", value: path, checked: !unticked.has(path) });
    const length = seconds ? ` (${Math.round(seconds)} s)` : "";
    return element("li", { title: path }, element("label", {}, box, ` ${name}${length}`));
  });

  $("train").hidden = running;
  $("train").disabled = !training.takes.length;
  $("update-choice").hidden = running || kind !== "mmg" || !training.models.mmg;
  $("cancel-training").hidden = $("progress").hidden = !running;
  $("progress").value = training.progress;
  setText($("job"), running || !["idle", "done"].includes(state) ? training.message : "");
  $("job").classList.toggle("refused", state === "failed");

  setText($("score"), done ? `Validation R² ${training.r2.toFixed(3)}` : "");
  setText($("verdict"), done ? verdict(training.r2) : "");
  setItems($("scores"), done ? training.scores : [], ([what, value]) => [
    element("dt", {}, inWords(what)),
    element("dd", {}, value),
  ]);
  setItems($("notes"), done ? training.notes : [], (note) => element("li", {}, note));

  $("use").disabled = !done || inUse || engaged;
  $("revert").hidden = !training.changed[kind];
  $("revert").disabled = engaged;
  const model = training.models[kind] || "the default";
  const mustDisengage = done && !inUse && engaged;
  setText($("in-use"), mustDisengage ? "Disengage to change the model." : `In use: ${model}`);

  const reached = [training.takes.length > 0, done, done, inUse];
  ["record", "train", "review", "use"].forEach((step, index) =>
    $(`step-${step}`).classList.toggle("done", reached[index]),
  );
  const step = done ? "use" : running ? "train" : undefined;
  if (step && step !== shownStep) $(`step-${step}`).scrollIntoView({ block: "nearest" });
  shownStep = step;
}

function missingFor(kind, nodes) {
  if (!nodes[ESTIMATORS[kind]]) {
    return "This run lacks that source. Start it with --source fallback to record both.";
  }
  if (kind === "mmg" && !nodes.angles && !nodes.imu_source) {
    return "Takes need true angles too: set up IMUs, or start with --source fallback for markers.";
  }
  return "";
}

function verdict(r2) {
  if (r2 >= GOOD_R2) return "Good, on data left out of training; 1 is perfect.";
  if (r2 >= USABLE_R2) return "Rough, on data left out of training. More takes may help.";
  return "Poor, on data left out of training. Record more, and more varied, takes.";
}

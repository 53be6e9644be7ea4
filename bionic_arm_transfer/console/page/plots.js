// Live plots of the last seconds: a tile for each joint, and one for the MMG envelopes.

import { $, element, inWords, onTab, setItems, setText } from "./dom.js";

const WINDOW_S = 10;
const LONGEST_GAP_S = 1;
const DEGREES = 180 / Math.PI;
// The smallest range that a tile spans, so that noise is not blown up: degrees, and m/s².
const LEAST_ANGLE = 40;
const LEAST_ENVELOPE = 0.02;
const ENVELOPES = "MMG envelopes";
// Each line's stream, its words, and its class in the style sheet, which gives its colour.
const LINES = {
  person: [["mocap", "Motion capture", "seen"], ["mmg", "MMG", "muscle"]],
  robot: [["measured", "Measured", "measured"], ["commanded", "Commanded", "commanded"]],
};

const colours = getComputedStyle(document.documentElement);
let shown = "person";
let rows = [];
onTab($("plot-tabs"), (chosen) => (shown = chosen));

export function showPlots({ time, joints, nodes, rows: latest }) {
  const newest = rows.at(-1)?.time ?? -Infinity;
  rows = [...rows, ...latest.filter((row) => row.time > newest)];
  rows = rows.filter((row) => row.time > time - WINDOW_S);
  const present = rows.at(-1);

  const lines = LINES[shown].filter(([stream]) => stream in present);
  setItems($("plot-legend"), lines, ([, words, style]) => element("li", { className: style }, words));
  const titles = [...joints[shown], ...(nodes.mmg_angles ? [ENVELOPES] : [])];
  setItems($("tiles"), titles, (title) =>
    element(
      "figure",
      {},
      element("figcaption", { title }, inWords(title)),
      element("output"),
      element("canvas"),
    ),
  );

  joints[shown].forEach((joint, index) => {
    const curves = lines.map(([stream, , style]) => ({
      colour: colours.getPropertyValue(`--${style}`),
      values: rows.map((row) => row[stream]?.[joint] * DEGREES),
    }));
    const value = curves.map(({ values }) => values.at(-1)).find(Number.isFinite);
    drawTile(index, curves, LEAST_ANGLE, time, value === undefined ? "–" : `${Math.round(value)}°`);
  });
  if (nodes.mmg_angles) {
    const channels = Object.keys(present.envelopes ?? {});
    const curves = channels.map((channel, index) => ({
      colour: `hsl(${200 + (160 * index) / channels.length} 85% 70%)`,
      values: rows.map((row) => row.envelopes?.[channel] ?? NaN),
    }));
    const largest = Math.max(...Object.values(present.envelopes ?? {}));
    const reading = channels.length ? `${largest.toFixed(2)} m/s²` : "–";
    drawTile(titles.length - 1, curves, LEAST_ENVELOPE, time, reading);
  }
}

function drawTile(index, curves, leastRange, now, reading) {
  const [, output, canvas] = $("tiles").children[index].children;
  setText(output, reading);
  const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
  const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
  const known = curves.flatMap(({ values }) => values.filter(Number.isFinite));
  const low = known.reduce((a, b) => Math.min(a, b), 0);
  const high = known.reduce((a, b) => Math.max(a, b), 0);
  const range = 1.15 * Math.max(high - low, leastRange);
  const y = (value) => height * (0.5 - (value - (low + high) / 2) / range);
  const pen = canvas.getContext("2d");
  pen.fillStyle = colours.getPropertyValue("--line");
  pen.fillRect(0, Math.round(y(0)), width, 1);
  pen.lineWidth = 1.5 * devicePixelRatio;
  pen.lineJoin = "round";

  for (const { colour, values } of curves) {
    pen.beginPath();
    values.forEach((value, row) => {
      const joins =
        Number.isFinite(values[row - 1]) && rows[row].time - rows[row - 1].time < LONGEST_GAP_S;
      pen[joins ? "lineTo" : "moveTo"](width * (1 - (now - rows[row].time) / WINDOW_S), y(value));
    });
    pen.strokeStyle = colour;
    pen.stroke();
  }
}

// The last 30 seconds of confidence, tempo and beats.
import { $ } from "./elements.js";

const TRACE_MS = 30000;
const trace = [];

export function clearTrace() {
  trace.length = 0;
  $("trace").width += 0;
}

export function extendTrace(show, now) {
  trace.push({ ...show, at: now });
  while (trace[0].at < now - TRACE_MS) trace.shift();
  const [width, height] = [$("trace").clientWidth, $("trace").clientHeight].map((n) => n * devicePixelRatio);
  const pen = Object.assign($("trace"), { width, height }).getContext("2d");
  const x = (at) => width * (1 - (now - at) / TRACE_MS);
  const line = (colour, level) => {
    pen.beginPath();
    for (const [index, point] of trace.entries()) {
      const joined = index && !isNaN(level(trace[index - 1]));
      pen[joined ? "lineTo" : "moveTo"](x(point.at), height * (0.86 - 0.82 * level(point)));
    }
    Object.assign(pen, { strokeStyle: colour, lineWidth: 2 * devicePixelRatio }).stroke();
  };
  line("#2b313d", (point) => point.fields.threshold);
  line("#50ebaa", (point) => point.confidence);
  line("#ffb43c", (point) => (point.locked ? Math.log(point.bpm / 40) / Math.log(5.5) : NaN));
  pen.fillStyle = "#8b93a3";
  for (const [index, point] of trace.entries()) {
    const whole = Math.floor(point.beat);
    if (index && point.playing && whole >= point.span[0] && whole > Math.floor(trace[index - 1].beat)) {
      pen.fillRect(x(point.at - ((point.beat - whole) * 60000) / point.bpm), 0.9 * height, 2, height);
    }
  }
}

const $ = (id) => document.getElementById(id);
const TRACE_MS = 30000, LOOK_MS = 66;
const token = decodeURIComponent(location.hash.slice(1));
let socket, show, heardAt = 0, dragged = null, noticeTimer;
const trace = [];

function send(...message) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function notify(text) {
  $("notice").textContent = text;
  $("notice").hidden = false;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => ($("notice").hidden = true), 3000);
}

function connect() {
  socket = new WebSocket(`ws://${location.host}/socket?token=${encodeURIComponent(token)}`);
  socket.onopen = () => send("look");
  socket.onclose = () => {
    show = null;
    $("state").textContent = $("state").className = "offline";
    $("bpm").textContent = "---";
    notify("No connection. Is dancebeat running? Open the full address that it printed.");
    setTimeout(connect, 1000);
  };
  socket.onmessage = async ({ data }) => {
    if (data instanceof Blob) {
      drawPicture(await createImageBitmap(data));
      setTimeout(() => send("look"), LOOK_MS);
      return;
    }
    const message = JSON.parse(data);
    if (message.error) notify(message.error);
    else if (message.config) download(message.config);
    else update(message);
  };
}

function download(text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
  Object.assign(document.createElement("a"), { href, download: "show.toml" }).click();
}

function element(tag, textContent = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent, className });
}

function update(next) {
  const before = show;
  show = next;
  heardAt = performance.now();
  trace.push({ ...show, at: heardAt });
  while (trace[0].at < heardAt - TRACE_MS) trace.shift();
  $("state").textContent = $("state").className = show.state;
  $("bpm").textContent = show.locked ? show.bpm.toFixed(1) : "---";
  $("confidence").textContent = `confidence ${Math.round(100 * show.confidence)}%`;
  $("source").textContent = `${show.vision}, ${Math.round(show.fps)} fps`;
  $("offset").textContent = `Nudged by ${Math.round(show.offset)} ms`;
  for (const name of ["hold", "mute"]) $(name).setAttribute("aria-pressed", show[name]);
  // Only on a change, so that what the operator is typing stays.
  if (String(before?.range) !== String(show.range)) [$("low").value, $("high").value] = show.range;
  if (before?.latency !== show.latency) $("latency").value = show.latency;
  if (before?.threshold !== show.threshold) $("threshold").value = show.threshold;
  if (!before) $("lamps").replaceChildren(...Array.from({ length: show.beatsPerBar }, () => element("i")));
  $("outputs").replaceChildren(...Object.entries(show.outputs).flatMap(([name, status]) => [
    element("dt", name),
    element("dd", status, /^(sending$|connected|[1-9]\d* peers)/.test(status) ? "" : "trouble"),
  ]));
  drawTrace();
}

function drawPicture(bitmap) {
  const { width, height } = bitmap, pen = Object.assign($("picture"), { width, height }).getContext("2d");
  pen.drawImage(bitmap, 0, 0);
  bitmap.close();
  const [x, y, w, h] = dragged?.region ?? show?.region ?? [0, 0, 1, 1];
  pen.fillStyle = "#000b";
  pen.rect(0, 0, width, height);
  pen.rect(x * width, y * height, w * width, h * height);
  pen.fill("evenodd");
}

function drawTrace() {
  const [width, height] = [$("trace").clientWidth, $("trace").clientHeight].map((n) => n * devicePixelRatio);
  const pen = Object.assign($("trace"), { width, height }).getContext("2d");
  const x = (point) => width * (1 - (heardAt - point.at) / TRACE_MS);
  const line = (colour, level) => {
    pen.beginPath();
    for (const [index, point] of trace.entries()) {
      const joined = index && !isNaN(level(trace[index - 1]));
      pen[joined ? "lineTo" : "moveTo"](x(point), height * (0.86 - 0.82 * level(point)));
    }
    Object.assign(pen, { strokeStyle: colour, lineWidth: 2 * devicePixelRatio }).stroke();
  };
  line("#2b313d", (point) => point.threshold);
  line("#50ebaa", (point) => point.confidence);
  line("#ffb43c", (point) => (point.locked ? Math.log(point.bpm / 40) / Math.log(5.5) : NaN));
  pen.fillStyle = "#8b93a3";
  for (const [index, point] of trace.entries()) {
    if (index && point.playing && Math.floor(point.beat) > Math.floor(trace[index - 1].beat)) {
      pen.fillRect(x({ at: point.at - ((point.beat - Math.floor(point.beat)) * 60000) / point.bpm }), 0.9 * height, 2, height);
    }
  }
}

function flash() {
  const beat = show?.playing ? show.beat + ((performance.now() - heardAt) * show.bpm) / 60000 : NaN;
  const glow = 1 - (beat - Math.floor(beat)), lamps = [...$("lamps").children];
  const count = ((Math.floor(beat) % lamps.length) + lamps.length) % lamps.length;
  lamps.forEach((lamp, index) => (lamp.style.opacity = index === count ? 0.35 + 0.65 * glow : ""));
  $("readout").style.setProperty("--flash", glow ** 4 || 0);
  requestAnimationFrame(flash);
}

for (const button of document.querySelectorAll("[data-action]")) {
  const act = () => send(button.dataset.action, ...JSON.parse(button.dataset.values ?? "[]"));
  if (["tap", "one"].includes(button.id)) {
    // These count when the finger lands. A click with no pointer behind it came from the keyboard.
    button.onpointerdown = act;
    button.onclick = (event) => event.detail || act();
  } else button.onclick = act;
}

for (const form of document.forms) {
  form.onsubmit = (event) => {
    event.preventDefault();
    send(form.name, ...[...form.querySelectorAll("input")].map((input) => input.valueAsNumber));
  };
}

document.onkeydown = (event) => {
  if (event.code !== "Space" || event.target.matches("input")) return;
  event.preventDefault();
  document.activeElement.blur();
  if (!event.repeat) send("tap");
};

function setDrawing(on) {
  $("draw").setAttribute("aria-pressed", on);
  $("picture").classList.toggle("drawing", on);
}
const place = (event) => [event.offsetX / $("picture").clientWidth, event.offsetY / $("picture").clientHeight]
  .map((share) => Math.min(Math.max(share, 0), 1));

$("draw").onclick = () => setDrawing(!$("picture").classList.contains("drawing"));
$("picture").onpointerdown = (event) => {
  if (!$("picture").classList.contains("drawing")) return;
  $("picture").setPointerCapture(event.pointerId);
  dragged = { from: place(event) };
};
$("picture").onpointermove = (event) => {
  if (!dragged) return;
  const [[a, b], [c, d]] = [dragged.from, place(event)];
  dragged.region = [Math.min(a, c), Math.min(b, d), Math.abs(a - c), Math.abs(b - d)];
};
$("picture").onpointerup = (event) => {
  if (dragged?.region) send("region", ...dragged.region);
  else if (!dragged) send("dancer", ...place(event));
  dragged = null;
  setDrawing(false);
};

connect();
flash();

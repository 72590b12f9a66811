// The readout. It shows what dancebeat last said, and nothing once that is stale.
import { connect } from "./connection.js";
import { $, element, notify, say } from "./elements.js";
import { showFields } from "./pads.js";
import { drawPicture } from "./picture.js";
import { edit, showChoices, showOutputs, showPhones, showSetUp } from "./setup.js";
import { clearTrace, extendTrace } from "./trace.js";

let show = null, heardAt = 0;

function update(next) {
  [show, heardAt] = [next, performance.now()];
  document.body.classList.remove("offline");
  $("state").className = show.state;
  $("state").textContent = show.counted && show.state !== "muted" && !show.locked ? "counting in" : show.state;
  $("bpm").textContent = show.locked ? show.bpm.toFixed(1) : show.counted || "---";
  $("unit").textContent = show.counted && !show.locked ? `of ${show.countIn}` : "BPM";
  $("confidence").textContent = `confidence ${Math.round(100 * show.confidence)}%`;
  $("source").textContent = `${show.vision}, ${Math.round(show.fps)} fps`;
  $("corrections").replaceChildren(...show.corrections.map((text) => element("span", {}, text)));
  say("problem", show.problem);
  for (const [id, on] of Object.entries(show.pressed)) $(id).setAttribute("aria-pressed", on);
  for (const [id, possible] of Object.entries(show.possible)) $(id).disabled = !possible;
  if ($("lamps").children.length !== show.beatsPerBar) {
    $("lamps").replaceChildren(...Array.from({ length: show.beatsPerBar }, () => element("i")));
  }
  [$("energy").value, $("across").value, $("height").value] = [show.energy, show.position[0], 1 - show.position[1]];
  showFields(show.fields);
  showSetUp(show);
  extendTrace(show, heardAt);
}

function offline(reason) {
  show = null;
  document.body.classList.add("offline");
  $("state").textContent = $("state").className = "offline";
  [$("bpm").textContent, $("unit").textContent] = ["---", "BPM"];
  for (const id of ["confidence", "source", "corrections"]) $(id).replaceChildren();
  for (const id of ["hold", "mute", "lead"]) $(id).removeAttribute("aria-pressed");
  for (const meter of document.querySelectorAll("meter")) meter.value = 0;
  showFields({ typed: "", low: "", high: "", latency: "", threshold: "" });
  showOutputs([]);
  clearTrace();
  $("picture").width += 0;
  say("problem", reason);
}

function message(news) {
  if (news.error) notify(news.error);
  else if (news.config !== undefined) {
    const href = URL.createObjectURL(new Blob([news.config], { type: "application/toml" }));
    element("a", { href, download: "show.toml" }).click();
  } else if (news.choices) showChoices(news.choices);
  else if (news.phones) showPhones(news.phones);
  else if (news.accepted) {
    edit();
    document.activeElement.blur();
  } else update(news);
}

function flash() {
  const seconds = (performance.now() - heardAt) / 1000, position = show?.beat + (seconds * show?.bpm) / 60;
  const beat = show?.playing && position >= show.span[0] && position < show.span[1] ? position : NaN;
  const glow = 1 - (beat - Math.floor(beat)), lamps = [...$("lamps").children];
  const count = ((Math.floor(beat) % lamps.length) + lamps.length) % lamps.length;
  lamps.forEach((lamp, index) => (lamp.style.opacity = index === count ? 0.35 + 0.65 * glow : ""));
  $("readout").style.setProperty("--flash", glow ** 4 || 0);
  $("accent").value = show?.accent ? show.accent[1] * Math.min(Math.exp(1 - 5 * (show.accent[0] + seconds)), 1) : 0;
  requestAnimationFrame(flash);
}

connect({ message, offline, picture: (bitmap) => drawPicture(bitmap, show?.region) });
flash();

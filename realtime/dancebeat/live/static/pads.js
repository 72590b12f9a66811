// Buttons, keys and the fields that set a number.
import { send } from "./connection.js";
import { $ } from "./elements.js";

const KEYS = {
  " ": "tap", 1: "one", "/": "half", "*": "double", h: "hold", m: "mute", l: "lead", r: "reset",
  arrowleft: "earlier", arrowright: "later",
};
const act = (button) => send(button.dataset.action, ...JSON.parse(button.dataset.values ?? "[]"));

for (const button of document.querySelectorAll("[data-action]")) button.onclick = () => act(button);

// These count from when the finger lands. But only a click, which comes as it lifts, shows that it was no scroll.
for (const pad of [$("tap"), $("one")]) {
  let landed = null;
  pad.onpointerdown = (event) => {
    landed = event.pointerType === "mouse" ? null : event.timeStamp;
    if (landed === null && event.button === 0) act(pad);
  };
  pad.onclick = (event) => {
    if (!event.detail) act(pad); // from the keyboard
    else if (landed !== null) send("earlier", Math.min((performance.now() - landed) / 1000, 2), pad.id);
  };
}

document.onkeydown = (event) => {
  const pad = KEYS[event.key.toLowerCase()];
  // In the list of cameras, a 1 or an arrow would otherwise choose another one in mid-show.
  if (event.target.matches("input, #kind") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!pad && event.key !== ":") return;
  event.preventDefault();
  document.activeElement.blur();
  if (!pad) $("typed").focus();
  else if (!event.repeat || event.key.startsWith("Arrow")) act($(pad));
};

for (const form of document.querySelectorAll("form[name]")) {
  form.onsubmit = (event) => {
    event.preventDefault();
    send(form.name, ...[...form.querySelectorAll("input")].map((input) => input.valueAsNumber));
    document.activeElement.blur();
  };
  // On a Mac a click gives a button no focus, and the field would go back to the value in force too soon.
  form.querySelector("button").onmousedown = (event) => event.preventDefault();
}

export function showFields(fields) {
  for (const [id, value] of Object.entries(fields)) {
    if (!$(id).form.contains(document.activeElement)) $(id).value = value;
  }
}

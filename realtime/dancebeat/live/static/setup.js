// The camera, the outputs and the phone.
import { send } from "./connection.js";
import { $, element } from "./elements.js";

let choices = { cameras: {}, kinds: {} }, camera = "", edited = "", listed = "";

export function showChoices(next) {
  choices = next;
  const kind = $("kind").value || "osc";
  $("kind").replaceChildren(...Object.keys(choices.kinds).map((name) => new Option(name, name, false, name === kind)));
  $("profiles").replaceChildren(...choices.profiles.map((name) => new Option("", `${name}@127.0.0.1`)));
  $("stream").hidden = $("phone").hidden = choices.remote;
  $("kind").onchange();
  listCameras();
}

function listCameras() {
  const listedAs = Object.keys(choices.cameras).find((key) => key === camera || choices.cameras[key].startsWith(`${camera}: `));
  const current = listedAs ? {} : { "": camera || (Object.keys(choices.cameras).length ? "Choose a camera" : "No camera found") };
  $("camera").replaceChildren(...Object.entries({ ...current, ...choices.cameras }).map(([key, name]) => new Option(name, key)));
  $("camera").value = listedAs ?? "";
}

export function showSetUp(show) {
  if (camera !== show.camera) {
    camera = show.camera;
    listCameras();
  }
  $("pose").hidden = show.hasPose;
  showOutputs(show.outputs);
}

export function showOutputs(outputs) {
  const labels = JSON.stringify(outputs.map((output) => [output.label, output.name]));
  if (labels !== listed) $("outputs").replaceChildren(...outputs.map(outputRow));
  listed = labels;
  outputs.forEach(({ status }, index) => {
    const good = /^(connected|[1-9]\d* peers)/.test(status), unknown = /^(sending$|joins|muted)/.test(status);
    const textContent = status === "sending" ? "sending; UDP does not confirm arrival" : status;
    Object.assign($("outputs").children[index].querySelector(".status"), {
      textContent, className: `status ${good ? "good" : unknown ? "" : "trouble"}`,
    });
  });
}

function outputRow(output) {
  const button = (name, onclick) => element("button", { onclick }, name);
  return element("li", {},
    element("div", {}, element("div", {}, output.name), element("div", { className: "status" })),
    element("span", { className: "row" },
      button("Test", () => send("test", output.label)),
      button("Edit", () => edit(output)),
      button("Remove", () => send("output", output.label, "", ""))));
}

export function edit(output = { label: "", kind: $("kind").value, text: "" }) {
  edited = output.label;
  [$("kind").value, $("target").value, $("add").textContent] = [output.kind, output.text, edited ? "Change" : "Add"];
  $("cancel").hidden = !edited;
  $("kind").onchange();
}

export function showPhones(phones) {
  $("phones").replaceChildren(...phones.map(({ url, picture }) =>
    element("figure", {}, element("img", { src: picture, alt: "QR code" }), element("figcaption", {}, url))));
}

const onSubmit = (id, handle) => ($(id).onsubmit = (event) => { event.preventDefault(); handle(); });
onSubmit("output", () => send("output", edited, $("kind").value, $("target").value));
onSubmit("stream", () => { send("camera", $("address").value); $("stream").reset(); document.activeElement.blur(); });
$("cancel").onclick = () => edit();
$("kind").onchange = () => ($("target").placeholder = choices.kinds[$("kind").value] ?? "");
$("camera").onchange = () => { if ($("camera").value) send("camera", $("camera").value); listCameras(); };
$("rescan").onclick = () => send("choices");

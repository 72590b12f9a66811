// The camera's picture, on which a dancer is chosen and a region drawn.
import { send } from "./connection.js";
import { $ } from "./elements.js";

const picture = $("picture");
let dragged = null;

export function drawPicture(bitmap, region) {
  const { width, height } = bitmap, pen = Object.assign(picture, { width, height }).getContext("2d");
  pen.drawImage(bitmap, 0, 0);
  bitmap.close();
  const [x, y, w, h] = dragged?.region ?? region ?? [0, 0, 1, 1];
  pen.fillStyle = "#000b";
  pen.rect(0, 0, width, height);
  pen.rect(x * width, y * height, w * width, h * height);
  pen.fill("evenodd");
}

function setDrawing(on) {
  $("draw").setAttribute("aria-pressed", on);
  picture.classList.toggle("drawing", on);
}
const place = (event) => [event.offsetX / picture.clientWidth, event.offsetY / picture.clientHeight]
  .map((share) => Math.min(Math.max(share, 0), 1));

$("draw").onclick = () => setDrawing(!picture.classList.contains("drawing"));
picture.onpointerdown = (event) => {
  if (!picture.classList.contains("drawing")) return;
  picture.setPointerCapture(event.pointerId);
  dragged = { from: place(event) };
};
picture.onpointermove = (event) => {
  if (!dragged) return;
  const [[a, b], [c, d]] = [dragged.from, place(event)];
  dragged.region = [Math.min(a, c), Math.min(b, d), Math.abs(a - c), Math.abs(b - d)];
};
picture.onpointerup = (event) => {
  if (dragged?.region) send("region", ...dragged.region);
  else if (!dragged) send("dancer", ...place(event));
  dragged = null;
  setDrawing(false);
};

// The socket, and whether it is really alive: a network can drop without closing it.
import { notify } from "./elements.js";

const LOOK_MS = 66, SILENCE_MS = 2000, RETRY_MS = 1000;
const NO_ANSWER = "No connection. Is dancebeat running, and is this device on its network?";
let socket, online = false, silence, retry;

export function send(...message) {
  if (online) socket.send(JSON.stringify(message));
  else notify("Not sent: the page is offline.");
}

export function connect(on) {
  const query = `?token=${encodeURIComponent(location.hash.slice(1))}`;
  const own = (socket = new WebSocket(`ws://${location.host}/socket${query}`));
  const look = () => own.readyState === WebSocket.OPEN && own.send('["look"]');
  const drop = () => {
    own.onopen = own.onclose = own.onmessage = null;
    own.close();
    clearTimeout(silence);
    clearTimeout(retry);
  };
  const lose = async () => {
    drop();
    if (online) on.offline(NO_ANSWER);
    online = false;
    const answer = fetch(`/refusal${query}`, { signal: AbortSignal.timeout(RETRY_MS) });
    const reason = await answer.then((reply) => reply.text()).catch(() => "");
    if (own !== socket) return;
    on.offline(reason || NO_ANSWER);
    retry = setTimeout(() => connect(on), RETRY_MS);
  };
  const expectNews = () => {
    clearTimeout(silence);
    // A hidden tab's timers are slowed, so its silence proves nothing.
    silence = setTimeout(() => (document.hidden ? expectNews() : lose()), SILENCE_MS);
  };
  window.onhashchange = () => {
    drop();
    online = false;
    connect(on);
  };
  expectNews();
  own.onclose = lose;
  own.onopen = () => {
    online = true;
    send("choices");
    look();
  };
  own.onmessage = async ({ data }) => {
    expectNews();
    if (!(data instanceof Blob)) return on.message(JSON.parse(data));
    setTimeout(look, LOOK_MS);
    const bitmap = await createImageBitmap(data);
    if (online) on.picture(bitmap);
  };
}

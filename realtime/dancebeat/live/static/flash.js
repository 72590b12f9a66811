document.getElementById("start").onclick = () => {
  const intro = document.getElementById("intro"), socket = new WebSocket(`ws://${location.host}/socket`);
  intro.textContent = "";
  socket.onmessage = ({ data }) => requestAnimationFrame(() => {
    document.body.classList.toggle("on", data === "on");
    socket.send("drawn");
  });
  socket.onclose = () => (intro.textContent = "Done. The result is in the terminal.");
};

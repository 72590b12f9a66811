document.getElementById("start").onclick = () => {
  const intro = document.getElementById("intro"), socket = new WebSocket(`ws://${location.host}/socket`);
  intro.textContent = "";
  socket.onmessage = ({ data }) => {
    if (data !== "on" && data !== "off") intro.textContent = data;
    else requestAnimationFrame(() => {
      document.body.classList.toggle("on", data === "on");
      socket.send("drawn");
    });
  };
  socket.onclose = () => {
    document.body.classList.remove("on");
    intro.textContent ||= "Failed: dancebeat has stopped.";
  };
};

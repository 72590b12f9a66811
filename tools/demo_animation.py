"""Film the control page while it follows the demo, as docs/demo.gif."""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from synthetic import free_port

SECONDS = 4.8  # two bars
PALETTE = "fps=12,scale=860:-1:flags=lanczos,split[a][b];[a]palettegen=96[p];[b][p]paletteuse=dither=none"


def main() -> None:
    command = [Path(sys.executable).with_name("dancebeat-live"), "--demo", "--ui", str(port := free_port())]
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        show = subprocess.Popen([*command, "--duration", "15"], stdout=subprocess.DEVNULL)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1180, "height": 690}, color_scheme="dark")
        time.sleep(1.5)
        page.goto(f"http://127.0.0.1:{port}")
        time.sleep(6)
        end, shots = time.monotonic() + SECONDS, 0
        while time.monotonic() < end:
            page.screenshot(path=f"{scratch}/{(shots := shots + 1)}.jpg", quality=95)
        pictures = ["-framerate", str(shots / SECONDS), "-i", f"{scratch}/%d.jpg"]
        subprocess.run(
            ["ffmpeg", "-v", "error", "-y", *pictures, "-vf", PALETTE, "docs/demo.gif"], check=True
        )
        show.wait()


if __name__ == "__main__":
    main()

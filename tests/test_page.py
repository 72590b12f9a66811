"""The pages, in a real browser."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tomllib
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from dancebeat.vision.movenet import HUB_FILE
from harness import BIN, OWN_GROUP, STOP, linux_only, live, needs, run, until, write_nobody
from synthetic import MjpegCamera, free_port, jpeg

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
TABLETS = [{"viewport": {"width": w, "height": h}, "has_touch": True} for w, h in ((834, 1112), (1024, 768))]
NOTE_WHAT_IS_SENT = """() => {
    const send = WebSocket.prototype.send;
    window.sent = [];
    WebSocket.prototype.send = function (message) { sent.push(message); send.call(this, message); };
}"""
pytestmark = needs("chromium")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    expect.set_options(timeout=60_000)
    private = os.environ | {"XDG_CONFIG_HOME": str(tmp_path_factory.mktemp("config"))}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET, env=private)


@pytest.fixture
def visit(browser):
    """Opens a tab that shares nothing with the others. No script on any of them may fail."""
    errors = []

    def open_tab(port, host="127.0.0.1", ending="", **device):
        tab = browser.new_page(**device)
        tab.on("pageerror", errors.append)
        tab.goto(f"http://{host}:{port}/{ending}")
        return tab

    yield open_tab
    for context in browser.contexts:
        context.close()
    assert not errors


@pytest.fixture
def port():
    return free_port()


def enter(page, field, text):
    page.locator(field).fill(text)
    page.locator(field).press("Enter")


def saved_by(page):
    with page.expect_download() as download:
        page.get_by_text("Save show.toml").click()
    download.value.save_as("saved.toml")
    return tomllib.loads(Path("saved.toml").read_text())


def test_pads_and_keys_change_what_is_sent_and_every_correction_shows(visit, port):
    with live("--replay", write_nobody(), "--ui", port) as show:
        page = visit(port)
        expect(page.locator("#hold")).to_be_disabled()
        until(lambda: page.locator("#tap").click() or page.wait_for_timeout(400) or show.lines)
        enter(page, "#typed", "100")
        assert show.reaches(100, within=1e-4)
        expect(page.locator("#state")).to_have_text("manual")
        page.keyboard.press("/")
        assert show.reaches(50, within=1e-4)
        expect(page.locator("#typed")).to_have_value("50")
        expect(page.locator("#half")).to_be_disabled()
        enter(page, "#low", "30")
        expect(page.locator("#notice")).to_contain_text("trackable")
        expect(page.locator("#low")).to_have_value("60")
        for key in ("m", "ArrowRight", "h", "l"):
            page.keyboard.press(key)
        expect(page.locator("#corrections span")).to_have_text(["Muted", "Held", "Nudged +10 ms"])
        expect(page.locator("#lead")).to_have_attribute("aria-pressed", "true")
        until(lambda: show.osc.values("/dancebeat/locked")[-1] == [0])
        saved = saved_by(page)
    assert saved.keys() == {"replay", "osc", "ui", "control", "offset", "lead"} and saved["offset"] == 10
    run("--config", "saved.toml", "--duration", 0.1, program="dancebeat-live")


def test_keys_reach_the_show_after_its_set_up_and_never_change_the_camera(visit, port, listener):
    Path("cv2_enumerate_cameras.py").write_text(
        "from types import SimpleNamespace as Camera\n"
        "def enumerate_cameras(_):\n"
        "    return [Camera(index=i, name=name, vid=1, pid=i, path='') for i, name in enumerate('XY')]\n"
    )
    with live("--replay", write_nobody(), "--ui", port, env=os.environ | {"PYTHONPATH": str(Path.cwd())}):
        page = visit(port)
        expect(page.locator("#camera")).to_contain_text("1: Y")
        enter(page, "#target", listener.address)
        expect(page.locator("#target")).to_be_empty()
        page.evaluate(NOTE_WHAT_IS_SENT)
        page.keyboard.press("m")
        page.locator("#camera").focus()
        for key in ("1", "ArrowRight"):
            page.keyboard.press(key)
        sent = [json.loads(message)[0] for message in page.evaluate("sent")]
        assert [name for name in sent if name != "look"] == ["mute", "one", "nudge"]


def test_the_count_the_meters_and_the_chosen_dancer_show(visit, port):
    with live("--demo", "--lead", "--count-in", 16, "--ui", port):
        page = visit(port)
        expect(page.locator("#state")).to_have_text("counting in")
        expect(page.locator("#unit")).to_have_text("of 16")
        for meter in ("energy", "accent"):
            until(lambda meter=meter: page.evaluate(f"document.getElementById('{meter}').value") > 0.1)
        page.locator("#picture").click()
        expect(page.locator("#corrections")).to_have_text("One dancer")
        page.get_by_text("Whole picture").click()
        expect(page.locator("#corrections")).to_be_empty()


def test_a_show_is_set_up_without_flags(visit, port, listener, camera):
    with live("--ui", port) as show:
        page = visit(port)
        expect(page.locator("#problem")).to_contain_text("No camera")
        enter(page, "#target", "nope@1")
        expect(page.locator("#notice")).to_contain_text("no OSC profile")
        enter(page, "#target", str(closed := free_port(socket.SOCK_DGRAM)))
        row = page.locator("#outputs li").nth(1)
        expect(row).to_contain_text("nobody listens")
        row.get_by_text("Edit").click()
        expect(page.locator("#target")).to_have_value(str(closed))
        enter(page, "#target", f"qlcplus@{listener.address}")
        expect(row).to_contain_text("qlcplus")
        expect(row).to_contain_text("sending")
        row.get_by_text("Test").click()
        until(lambda: listener.values("/dancebeat/beat") == [[1], [0]])
        enter(page, "#address", camera.url)
        assert show.reaches(120) and until(lambda: len(listener.times()) > 4)
        expect(page.locator("#latency")).to_have_value("100")
        page.locator("#outputs li").first.get_by_text("Remove").click()
        until(lambda: show.osc.values("/dancebeat/locked")[-1] == [0])
        page.get_by_text("Get pose").click()
        expect(page.locator("#problem")).to_contain_text("Cannot download MoveNet")
        saved = saved_by(page)
        expect(page.locator("#problem")).to_be_hidden()
        camera.pictures = [jpeg(np.full((120, 160, 3), 8, np.uint8))]
        expect(page.locator("#problem")).to_contain_text("very dark")
        camera.state = "unplugged"
        expect(page.locator("#problem")).to_contain_text("camera stopped")
    assert (saved["camera"], saved["osc"]) == (camera.url, [f"qlcplus@{listener.address}"])
    assert "latency" not in saved


def test_pose_is_added_from_the_page(visit, port, movenet):
    stored = Path("hub/models--Xenova--movenet-singlepose-lightning/snapshots", HUB_FILE["revision"], "onnx")
    with live("--demo", "--ui", port):
        stored.mkdir(parents=True)
        shutil.copy(movenet, stored / "model.onnx")
        page = visit(port)
        page.get_by_text("Get pose").click()
        expect(page.locator("#source")).to_contain_text("MoveNet")


def test_vision_that_keeps_failing_is_reported(visit, port):
    Path("sitecustomize.py").write_text("import cv2\ncv2.blur = lambda *_: 1 / 0\n")
    with live("--demo", "--ui", port, env=os.environ | {"PYTHONPATH": str(Path.cwd())}):
        expect(visit(port).locator("#problem")).to_contain_text("Vision keeps failing")


@linux_only
def test_a_silent_network_takes_the_page_offline_in_three_seconds(visit, port):
    with live("--demo", "--ui", port) as show:
        page = visit(port)
        page.clock.install()
        page.reload()
        expect(page.locator("#state")).to_have_text("locked")
        show.process.send_signal(signal.SIGSTOP)
        page.wait_for_timeout(500)
        page.clock.fast_forward(2400)
        assert page.locator("#state").text_content() == "offline"
        assert not page.locator("#outputs li").count() and page.locator("#bpm").text_content() == "---"
        page.get_by_text("Mute", exact=True).click()
        expect(page.locator("#notice")).to_contain_text("Not sent")
        show.process.send_signal(signal.SIGCONT)
        expect(page.locator("#state")).to_have_text("locked")


def test_each_refusal_has_its_own_message(visit, port):
    with live("--replay", write_nobody(), "--ui", port, "--ui-token", "100%25 off%"):
        page = visit(port)
        expect(page.locator("#problem")).to_contain_text("needs its token")
        page.evaluate("location.hash = 'wrong'")
        expect(page.locator("#problem")).to_contain_text("is wrong")
        page.evaluate("location.hash = '100%25 off%'")
        expect(page.locator("#state")).to_have_text("idle")
        query = f"?token={quote('100%25 off%')}"
        page.evaluate(
            "url => window.others = Array.from({length: 15}, () => new WebSocket(url))",
            f"ws://127.0.0.1:{port}/socket{query}",
        )
        page.wait_for_function("() => others.every(other => other.readyState === 1)")
        expect(visit(port, ending="#" + quote("100%25 off%")).locator("#problem")).to_contain_text("Too many")


@linux_only
def test_a_phone_gets_a_code_and_may_name_no_file_or_address(visit, port):
    Path("sitecustomize.py").write_text(
        "import ifaddr as i\ni.get_adapters = lambda: [i.Adapter('', '', [i.IP('127.0.0.2', 8, '')])]"
    )
    Path("mine.toml").write_text("message = []")
    with live("--replay", write_nobody(), "--ui", port, env=os.environ | {"PYTHONPATH": str(Path.cwd())}):
        host = visit(port)
        host.get_by_text("Open to a phone").click()
        code = cv2.imdecode(np.frombuffer(host.get_by_alt_text("QR code").screenshot(), np.uint8), 1)
        address, token = cv2.QRCodeDetector().detectAndDecode(code)[0].split("#")
        assert address == f"http://127.0.0.2:{port}/"
        phone = visit(port, "127.0.0.2", f"#{token}", **PHONE)
        expect(phone.locator("#state")).to_have_text("idle")
        enter(phone, "#target", "mine.toml@127.0.0.1:9")
        expect(phone.locator("#notice")).to_contain_text("profile file can be named only on the host")
        phone.evaluate("import('./connection.js').then(({send}) => send('camera', 'http://127.0.0.1:9/'))")
        expect(phone.locator("#notice")).to_contain_text("listed cameras")


@pytest.mark.parametrize("device", [PHONE, *TABLETS], ids=["phone", "upright tablet", "tablet"])
def test_small_screens_keep_their_shape_and_scrolling_fires_no_pad(visit, port, device):
    with live("--demo", "--ui", port, "--os2l", free_port(), "--min-confidence", 1) as show:
        page = visit(port, **device)
        expect(page.locator("#outputs")).to_contain_text("not connected")
        pad, picture = (page.locator(name).bounding_box() for name in ("#tap", "#picture"))
        assert picture["width"] / picture["height"] == pytest.approx(16 / 9, rel=0.01)
        assert page.evaluate("document.documentElement.scrollWidth") == device["viewport"]["width"]
        assert page.locator(".status").last.bounding_box()["width"] > 200
        page.evaluate("import('./elements.js').then(({notify}) => notify('A long complaint. '.repeat(9)))")
        assert page.locator("#tap").bounding_box() == pad
        page.evaluate(NOTE_WHAT_IS_SENT)
        finger, x, y = page.context.new_cdp_session(page), pad["x"] + 40, pad["y"] + 80
        for kind, points in [("Start", [0]), *(("Move", [way]) for way in range(10, 90, 10)), ("End", [])]:
            touches = [{"x": x, "y": y - way} for way in points]
            finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
        page.wait_for_timeout(500)
        assert set(page.evaluate("sent")) <= {'["look"]'}
        until(lambda: page.locator("#tap").tap() or page.wait_for_timeout(400) or show.lines)


def test_the_latency_page_says_when_it_has_failed_and_ctrl_c_is_clean(visit, port):
    with closing(MjpegCamera([jpeg(np.full((120, 160, 3), 90, np.uint8))])) as camera:
        command = [BIN / "dancebeat", "doctor", "--latency", "--camera", camera.url, "--port", str(port)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, creationflags=OWN_GROUP) as doctor:
            doctor.stderr.readline()
            doctor.send_signal(STOP)
        assert doctor.returncode == 130
        with subprocess.Popen(command, stderr=subprocess.PIPE) as doctor:
            doctor.stderr.readline()
            page = visit(port)
            page.get_by_text("Start").click()
            expect(page.locator("#intro")).to_contain_text("Failed. The camera did not see the flashes")
        assert doctor.returncode == 1

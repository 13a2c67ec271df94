"""The live view in a real Chromium, beside the running grasp graph."""

import http.client
import http.server
import io
import os
import shutil
import socket
import threading
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.by import By
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from robot_bringup import graph
from robot_bringup.ros.operator import Operator
from robot_bringup.view.server import start_server
from robot_core.cell import DEFAULT_CELL
from robot_core.ros.joint_feed import JointFeed
from staging import eventually

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
NOTE_EVERY_STATUS = """window.seen = new Set();
    setInterval(() => document.querySelectorAll("textarea").forEach(b => seen.add(b.value)), 50)"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


@pytest.fixture(scope="module")
def browser():
    if not (CHROMIUM and DRIVER):
        pytest.skip("chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    flags = "headless window-size=900,600 enable-unsafe-swiftshader disable-quic no-first-run"
    flags += " disable-background-networking disable-component-update disable-sync"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as browser:
        yield browser


@pytest.fixture(scope="module")
def server():
    server = start_server(free_port())
    yield server
    server.stop()


def test_it_listens_on_loopback_and_takes_a_socket_only_from_its_own_page(server):
    assert server.get_host() == "127.0.0.1"
    own = f"127.0.0.1:{server.get_port()}"
    connect(f"ws://{own}", origin=f"http://{own}", proxy=None).close()
    for origin in ("http://other.invalid", "http://127.0.0.1:1", "null", None):
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://{own}", origin=origin, proxy=None)


def test_its_page_cannot_be_renamed_framed_or_pointed_elsewhere(server):
    def get(path, **headers):
        link = http.client.HTTPConnection("127.0.0.1", server.get_port())
        link.request("GET", path, headers=headers)
        return link.getresponse()

    assert get("/", Host="other.invalid:8080").status == 403
    assert get("/?websocket=ws://other.invalid").getheader("Location") == "/"
    assert get("/").getheader("Content-Security-Policy") == "frame-ancestors 'none'"


def test_a_click_picks_an_object_and_stop_stops_it(browser, running, cell, tmp_path):
    view = graph.view(DEFAULT_CELL)
    view = replace(view, parameters=view.parameters | {"port": (port := free_port())})
    simulator = graph.simulator(DEFAULT_CELL, seed=1001, objects=1)

    def status():
        return [
            box.get_attribute("value") for box in browser.find_elements(By.TAG_NAME, "textarea")
        ]

    def button(label):
        path = f"//button[normalize-space()='{label}']"
        box = eventually(lambda: browser.find_elements(By.XPATH, path) or False)[0].rect
        return box["y"] + box["height"] / 2, box["x"] + box["width"] / 2

    def object_pixels():
        pixels = np.asarray(Image.open(io.BytesIO(browser.get_screenshot_as_png())).convert("RGB"))
        found = np.argwhere(
            pixels[:, :560, 1] - pixels[:, :560, 0].astype(int) > 60
        )  # It is green.
        return found.tolist() if len(found) > 20 else False

    def click(row, column):
        mouse = webdriver.ActionChains(browser, duration=0)
        mouse.w3c_actions.pointer_action.move_to_location(column, row).pause(0.5).click()
        mouse.perform()

    slowly = {"max_speed": 0.02}  # A browser without a GPU takes seconds for each click.
    job = graph.adjusted(graph.grasp_and_drop(DEFAULT_CELL, True), motion_planner=slowly)
    with running([view, *job, simulator]) as (node, nodes):
        operator, joints = Operator(node), JointFeed(node, cell.arm)
        operator.await_graph(nodes.raise_if_ended)
        browser.get(f"http://127.0.0.1:{port}")
        click(*button("Look"))
        eventually(lambda: "1 objects. Click one to pick it" in status())
        # Each query takes a busy browser seconds, so none is made while the arm moves.
        stop, at_rest = button("Stop"), eventually(lambda: joints.latest or False).positions
        browser.execute_script(NOTE_EVERY_STATUS)
        click(*np.median(eventually(object_pixels), axis=0))
        eventually(lambda: abs(joints.latest.positions - at_rest).max() > 0.05)
        click(*stop)
        eventually(
            lambda: any(text.lower().startswith(("stopped", "cancelled")) for text in status())
        )
        assert "reaching" in browser.execute_script("return [...seen]")
        browser.save_screenshot(tmp_path / "stopped.png")
        assert operator.truth()["in_box"] == [False]

        other = http.server.ThreadingHTTPServer(
            ("127.0.0.1", 0), http.server.BaseHTTPRequestHandler
        )
        threading.Thread(target=other.serve_forever, daemon=True).start()
        browser.get(f"http://localhost:{other.server_port}")
        script = """const socket = new WebSocket(arguments[0]), done = arguments[1];
            socket.onopen = () => done("opened"); socket.onerror = () => done("refused");"""
        assert browser.execute_async_script(script, f"ws://127.0.0.1:{port}") == "refused"
        other.shutdown()

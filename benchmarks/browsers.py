"""Headless Chromium and Firefox through WebDriver, and the viewer's page as a user handles it."""

import subprocess
import sys
import time
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.support.ui import WebDriverWait

from benchmarks.datasets import program

PATIENCE = 120  # seconds: a first view may have to compile its kernels


def chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "disable-component-update"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    unasked = {"profile.default_content_setting_values.automatic_downloads": 1}
    options.add_experimental_option(
        "prefs", {"download.default_directory": str(downloads), **unasked}
    )
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


@contextmanager
def serving(*words, **options):
    """`seqpat view`, and the address that it prints."""
    command = [sys.executable, "-m", "seqpat", "view", *map(str, words), "--no-browser", "-q"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


class Page:
    """Places are 1-based positions along the axes."""

    def __init__(self, driver, downloads, host="#viewer"):
        self.driver, self.downloads, self.host = driver, downloads, host

    def open(self, address, size=(1280, 900)):
        self.driver.get("about:blank")
        self.driver.set_window_size(*size)
        self.driver.get(address)
        return self.settled()

    def run(self, script, *values):
        """JavaScript that has `host`, and `viewer` once there is one."""
        start = f"const host = document.querySelector('{self.host}'), viewer = host?.viewer;"
        return self.driver.execute_script(start + script, *values)

    def until(self, condition):
        return WebDriverWait(self.driver, PATIENCE, 0.02).until(lambda _: condition())

    def settled(self):
        self.until(lambda: self.run("return host?.ariaBusy === 'false'"))
        return self

    def __getitem__(self, name):
        return self.run("return host.shadowRoot.getElementById(arguments[0])", name)

    def text(self, name):
        return self.settled()[name].get_property("textContent")

    def spot(self, x, y):
        """Where a cell is in the window."""
        script = """
            const { state, figure } = viewer, { left, top } = figure.canvas.getBoundingClientRect();
            const [x, y] = state.axes.map((axis, k) => axis.toPixel(arguments[k] - 0.5));
            const place = figure.turn.transformPoint({ x, y });
            return [left + place.x, top + place.y];"""
        return [round(pixel) for pixel in self.settled().run(script, x, y)]

    def mouse_at(self, x, y):
        actions = ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(*self.spot(x, y))
        return actions

    def click(self, x, y):
        self.mouse_at(x, y).click().perform()
        return self.text("pair-title")

    def touch(self, *paths):
        """A finger along each path of places in the window, all at once."""
        actions = ActionBuilder(self.driver)
        for number, (first, *rest) in enumerate(paths):
            finger = actions.add_pointer_input("touch", f"finger{number}")
            finger.create_pointer_move(0, *first)
            finger.create_pointer_down(button=0)
            for place in rest:
                finger.create_pointer_move(30, *place)
            finger.create_pointer_up(0)
        actions.perform()
        actions.clear_actions()
        return self.settled()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()
        return self.settled()

    def type(self, name, text):
        """In place of what a field holds, and then Enter."""
        self.run("arguments[0].focus(); arguments[0].select()", self[name])
        return self.press(Keys.DELETE, text, Keys.ENTER)

    def go(self, across, up=""):
        self["jump-y"].clear()
        self["jump-y"].send_keys(up)
        return self.type("jump-x", across).text("region")

    def saved(self, button):
        """The bytes of the file that a button saves."""
        earlier = set(self.downloads.iterdir())  # they stay: a browser may not be done with them
        self.settled()[button].click()

        def finished():
            new = list(set(self.downloads.iterdir()) - earlier)
            return len(new) == 1 and new[0].suffix in (".tsv", ".png") and new[0].read_bytes()

        return self.until(finished)

    def seconds_for(self, view):
        """From a new address until its view is drawn in full."""
        script = """
            const [view, done] = arguments, host = document.querySelector('#viewer');
            const start = performance.now(), watch = new MutationObserver(() => {
                if (host.ariaBusy !== 'false') return;
                watch.disconnect();
                done((performance.now() - start) / 1000);
            });
            watch.observe(host, { attributes: true });
            location.hash = view;"""
        time.sleep(0.1)
        return self.settled().driver.execute_async_script(script, view)

"""The published report and the manual's site, in Chromium."""

import json
import runpy
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.helpers import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium and its driver"),
]

REPORT = (ROOT / "results" / "report.html").as_uri()


@pytest.fixture
def browser():
    options = webdriver.ChromeOptions()
    for option in ("headless=new", "no-sandbox", "window-size=1280,900", "disable-dev-shm-usage"):
        options.add_argument(f"--{option}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def find(browser, selector):
    return browser.find_elements("css selector", selector)


def test_the_verdict_comes_before_any_score(browser):
    browser.get(REPORT)
    first_screen = " ".join(p.text for p in find(browser, "body > p") if p.location["y"] < 600)
    assert "do not reproduce" in first_screen
    assert "10 claims" in find(browser, ".section .gist")[0].text
    assert len(find(browser, "body > h2")) == 3
    assert all(find(browser, link.get_dom_attribute("href")) for link in find(browser, "nav a"))
    assert all(section.find_elements("class name", "gist") for section in find(browser, ".section"))


def test_a_chosen_ranking_survives_the_back_button_and_can_be_linked_to(browser):
    def shown():
        lists = [Select(one).first_selected_option.text for one in find(browser, ".choices select")]
        (title,) = find(browser, ".view:not([hidden]) .title")
        assert all(choice in title.text for choice in lists)
        return lists

    browser.get(REPORT)
    usual = shown()
    chosen = ["CIFAR-100 ResNet-18", "5 tasks", "32 bits"]
    for one, choice in zip(find(browser, ".choices select"), chosen, strict=True):
        Select(one).select_by_visible_text(choice)
    address = browser.current_url
    browser.get("about:blank")
    browser.back()
    assert shown() == chosen != usual
    browser.switch_to.new_window()
    browser.get(address)
    assert shown() == chosen


def test_on_a_phone_wide_tables_say_so_and_keep_their_names(browser):
    screen = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.get(REPORT)
    browser.execute_script("document.querySelectorAll('details').forEach(d => d.open = true)")
    script = """
        const boxes = [...document.querySelectorAll('.scroll')].filter(box => box.offsetParent);
        return boxes.map(box => {
            box.scrollLeft = 5000;
            const name = box.querySelector('td.name'), image = box.querySelector('img');
            return {
                isWide: box.scrollWidth > box.clientWidth + 1,
                saysSo: !box.previousElementSibling.hidden,
                nameAt: name ? name.getBoundingClientRect().left : 0,
                scale: image ? image.getBoundingClientRect().width / image.naturalWidth : 1,
            };
        })"""
    WebDriverWait(browser, 20).until(
        lambda _: all(box["isWide"] == box["saysSo"] for box in browser.execute_script(script))
    )
    boxes = browser.execute_script(script)
    assert sum(box["isWide"] for box in boxes) > 20
    assert min(box["nameAt"] for box in boxes) >= 0
    assert min(box["scale"] for box in boxes) * 250 * 8 / 72 > 12  # pixels of an 8-point label
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 390


@pytest.fixture
def site(tmp_path):
    runpy.run_path(ROOT / "scripts" / "build_site.py")["build_site"](ROOT, tmp_path / "site")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_site_links_to_the_one_report_and_finds_odd_words(browser, site):
    browser.get(f"{site}/results/report.html")
    assert find(browser, ".choices")
    browser.get(f"{site}/index.html")
    assert not find(browser, "a[href*='report_page'], a[href$='report.md']")
    assert find(browser, "article a[href$='results/report.html']")
    index = json.loads(Path("site/search/search_index.json").read_text("utf-8"))
    assert not [one for one in index["docs"] if one["location"].startswith("results/tables")]
    for word, expected in (("--config-dir", "config"), ("label: Birds", "birds"), ("λ1", "λ1")):
        browser.get(f"{site}/docs/reference/methods.html")
        browser.execute_script("scrollTo(0, 3000)")
        (box,) = find(browser, "input[name=query]")
        assert browser.execute_script("return arguments[0].getBoundingClientRect().top", box) >= 0
        box.click()
        box.send_keys(word)
        WebDriverWait(browser, 30).until(
            lambda _, expected=expected: (
                expected in find(browser, ".md-search-result__list")[0].text.lower()
            )
        )

"""The HTML page in headless Chromium."""

import shutil
from dataclasses import replace
from math import prod

import pytest

from npi_exact.symbolic.derivations.drawing import COLOURS
from tests.oracles import tail
from tests.symbolic.derivation_cases import derived

_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_OFFLINE)


@pytest.fixture
def opened(browser, tmp_path):
    """Open a derivation's page. It may ask for nothing but itself, and raise no error."""
    page, path, events = browser.new_page(), tmp_path / "page.html", []
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", lambda error: events.append(error))

    def open_page(derivation, width=1280):
        path.write_text(derivation.render("html"), encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert set(events) == {path.as_uri()}


def shown(explorer):
    """The counts and the joint bounds that the reader sees."""
    cells = [row.split("\t") for row in explorer.locator("tbody tr:visible").all_inner_texts()]
    return [row[1] for row in cells[:-1]], [cell.split()[0] for cell in cells[-1][2:]]


def expected(counts):
    """Example 3.1, with 5 of 5 and 1 of 5 required."""
    bounds = (
        prod(tail(10, 5, s + k, v) for s, v in zip(counts, (5, 1), strict=True)) for k in (0, 1)
    )
    return [f"{s}/10" for s in counts], list(map(str, bounds))


def test_the_threshold_moves_by_keyboard_and_by_mouse(opened):
    page = opened(derived("example"))
    first, second = page.locator(".explorer").all()
    assert shown(first) == expected((10, 8))

    first.get_by_role("slider").press("ArrowLeft")
    assert shown(first) == expected((9, 8)) and shown(second) == expected((10, 2))
    first.get_by_role("slider").press("Home")
    assert shown(first) == expected((0, 10))

    def centre(value):
        box = first.locator("svg > text").get_by_text(value, exact=True).first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"]

    first.scroll_into_view_if_needed()
    (x_14, y), (x_15, _) = centre("14"), centre("15")
    page.mouse.move(x_14 - 200, y)
    page.mouse.down()
    page.mouse.move((x_14 + x_15) / 2, y, steps=3)
    page.mouse.up()
    assert shown(first) == expected((10, 6))
    # Y's sure intervals now start at 15.
    sure = first.locator(f"rect[fill='#{COLOURS['sure']}']:visible").last.bounding_box()
    assert sure["x"] == pytest.approx(x_15, abs=2)
    page.keyboard.press("ArrowRight")
    assert shown(first) == expected((10, 5))

    first.get_by_role("button").click()
    assert shown(first) == expected((10, 8))


def test_two_thresholds_stay_in_order(opened):
    explorer = opened(derived("decreasing")).locator(".explorer").first
    explorer.get_by_role("slider").first.press("End")
    assert shown(explorer)[0] == ["3/3", "0/4", "0/2"]
    explorer.get_by_role("slider").last.press("Home")
    assert shown(explorer)[0] == ["0/3", "0/4", "2/2"]


@pytest.mark.parametrize("width", [360, 1920])
def test_no_formula_or_picture_runs_off_the_screen(opened, width):
    page = opened(derived("example"), width)
    parts = page.locator("html, .formula, .pictures, .explorer")
    assert parts.evaluate_all("all => all.filter(x => x.scrollWidth > x.clientWidth).length") == 0
    assert page.locator("mfrac").first.bounding_box()["height"] > 20


def test_solutions_stay_closed_until_asked_for(opened):
    page = opened(replace(derived("one group"), exercise=True))
    assert page.locator(".formula:visible").count() == 0
    page.get_by_text("Solutions").click()
    assert page.locator(".formula:visible").count() > 5

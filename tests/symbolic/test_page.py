"""The HTML page in headless Chromium."""

import shutil
import subprocess
import sys
from dataclasses import replace
from math import prod

import pytest

import npi_exact as npi
from npi_exact.symbolic import derive
from npi_exact.symbolic.derivations.drawing import COLOURS
from tests.oracles import tail
from tests.symbolic.derivation_cases import CASES, EXAMPLE, derived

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
    page, path, events = browser.new_page(has_touch=True), tmp_path / "page.html", []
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


# What a reader would find cut off, too small or broken, with the solutions open.
_FAULTS = r"""() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  all("details").forEach((x) => (x.open = true));
  const shown = (selector) => all(selector).filter((x) => x.getClientRects().length);
  const plainlyScrolls = ({ overflowX, backgroundImage }) =>
    overflowX === "auto" && backgroundImage.includes("gradient");
  const cut = shown("html, p, h1, h2, h3, figure, form, .npi-scrolls").filter(
    (x) => x.scrollWidth > x.clientWidth + 1 && !plainlyScrolls(getComputedStyle(x)));
  const small = shown("text, tspan").filter(
    (x) => parseFloat(getComputedStyle(x).fontSize) * x.getScreenCTM().a < 11);
  const broken = [], range = new Range();
  for (const node of shown("p, td, small, figcaption").flatMap((x) => [...x.childNodes])) {
    for (const number of node.nodeValue?.matchAll(/\d[\d.]*\d/g) ?? []) {
      range.setStart(node, number.index);
      range.setEnd(node, number.index + number[0].length);
      if (range.getClientRects().length > 1) broken.push(node);
    }
  }
  return [...cut, ...small, ...broken].map((x) => x.textContent.slice(0, 60));
}"""


def spread(n, m=5):
    """Two groups of n, whose threshold lies far along the picture."""
    data = {"A": [[100 + 2 * i for i in range(n)], [101 + n + 2 * i for i in range(n)]]}
    return derive(data, m=m, proportions=0.6, at={"A": 100 + 2.5 * n})


# The first case of each topic, and one with long fractions.
_TOPICS = {options.get("of"): case for case, (_, options) in reversed(CASES.items())}


@pytest.mark.parametrize("case", [*_TOPICS.values(), "three groups"])
def test_a_page_and_its_exercise_can_be_read_on_a_phone(opened, case):
    for exercise in (False, True):
        assert opened(replace(derived(case), exercise=exercise), 375).evaluate(_FAULTS) == []


def test_a_long_fraction_breaks_only_at_its_slash(opened):
    page = opened(spread(15, m=40), 375)
    assert page.locator(".explorer .shown wbr").count() and page.evaluate(_FAULTS) == []


def test_nothing_needs_scrolling_on_a_wide_screen(opened):
    page = opened(derived("example"), 1920)
    parts = page.locator("html, .npi-scrolls")
    assert parts.evaluate_all("all => all.filter(x => x.scrollWidth > x.clientWidth).length") == 0
    assert page.locator("mfrac").first.bounding_box()["height"] > 20


@pytest.mark.parametrize(("n", "width"), [(15, 375), (30, 1920)])
def test_the_threshold_stays_in_view(opened, n, width):
    explorer = opened(spread(n), width).locator(".explorer")
    explorer.scroll_into_view_if_needed()
    frame = explorer.locator(".npi-scrolls").first.bounding_box()
    stroke = explorer.locator(f".shown rect[fill='#{COLOURS['accent']}']").first

    def in_view():
        return frame["x"] < stroke.bounding_box()["x"] < frame["x"] + frame["width"]

    assert in_view()
    for key in ("End", "Home"):
        explorer.get_by_role("slider").press(key)
        assert in_view()
    explorer.get_by_role("button").click()
    assert in_view()


@pytest.mark.parametrize(
    ("options", "colour"),
    [
        ({"data": EXAMPLE, "m": 5, "proportions": (0.9, 0.1)}, "accent"),
        ({"of": "order-statistic", "n": 9, "m": 5, "rank": 2, "interval": 9}, "sure"),
    ],
)
@pytest.mark.parametrize("exercise", [False, True])
def test_a_picture_opens_on_what_matters_and_keeps_its_labels(opened, options, colour, exercise):
    page = opened(derive(**options, exercise=exercise), 375)
    if exercise:
        page.get_by_text("Solutions").click()
    page.wait_for_function(
        """fill => {
          const marks = [...document.querySelectorAll(`figure rect[fill='#${fill}']`)];
          const labels = [...document.querySelectorAll(".row-labels text")];
          return marks.length && labels.length && [...marks, ...labels].every((x) => {
            const { left, right } = x.getBoundingClientRect();
            return left > 0 && right < innerWidth;
          });
        }""",
        arg=COLOURS[colour],
    )


def test_a_swipe_scrolls_and_a_tap_moves_the_threshold(opened):
    page = opened(spread(15), 375)
    frame, slider = page.locator(".explorer .npi-scrolls").first, page.get_by_role("slider")
    frame.scroll_into_view_if_needed()
    gap = slider.input_value()
    y, session = frame.bounding_box()["y"] + 40, page.context.new_cdp_session(page)
    page.touchscreen.tap(100, y)
    assert int(slider.input_value()) < int(gap)

    gap, scrolled = slider.input_value(), frame.evaluate("x => x.scrollLeft")
    for kind, xs in [("Start", [60]), *(("Move", [x]) for x in (100, 180, 260)), ("End", [])]:
        points = [{"x": x, "y": y} for x in xs]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_function(f"x => x.scrollLeft < {scrolled - 100}", arg=frame.element_handle())
    assert slider.input_value() == gap


def test_a_report_keeps_its_first_column_on_a_phone(opened):
    result = npi.compare(npi.datasets.load("dystrophy"), m=[5, 30], proportions=(0.5, 0.7))
    page = opened(result, 375)
    assert page.evaluate(_FAULTS) == []
    assert page.title() == page.locator("h1").inner_text() and "comparison" in page.title()
    page.set_viewport_size({"width": 280, "height": 800})
    frame = page.locator(".npi-scrolls").first
    first = frame.locator("td").first
    before = first.bounding_box()["x"]
    assert frame.evaluate("x => (x.scrollLeft = x.scrollWidth, x.scrollLeft)") > 0
    assert first.bounding_box()["x"] == pytest.approx(before, abs=1)


def test_solutions_stay_closed_until_asked_for(opened):
    page = opened(replace(derived("one group"), exercise=True))
    assert page.locator(".formula:visible").count() == 0
    page.get_by_text("Solutions").click()
    assert page.locator(".formula:visible").count() > 5


def printed_pages():
    study = npi.datasets.load("dystrophy")
    sweep = npi.compare(study, m="1..3", proportions=0.7)
    yield from (sweep.render("html", layout=layout) for layout in ("long", "wide"))
    yield sweep.render("html", layout="long", exact=True)
    yield npi.verdict_map(npi.datasets.load("dystrophy", tests="CK,LD"), m=40).render("html")
    yield npi.roc(npi.datasets.load("pbc")).render("html")
    yield derive(study, m=50, proportions=0.7).render("html")
    yield from (derived(case).render("html") for case in CASES)


def test_nothing_is_cut_off_on_a4(browser):
    page = browser.new_page(viewport={"width": 715, "height": 1000})  # 189 mm, within the margins
    page.emulate_media(media="print")
    for html in printed_pages():
        page.set_content(html)
        assert not page.evaluate(
            """[...document.querySelectorAll('table, svg, math')]
            .filter(x => x.getBoundingClientRect().right > innerWidth).map(x => x.textContent)"""
        )
    page.close()


@pytest.mark.slow
def test_the_manual_shows_its_mathematics_offline(tmp_path, pytestconfig):
    pytest.importorskip("myst_nb")
    docs = pytestconfig.rootpath / "docs"
    shutil.copy(docs / "method.md", tmp_path / "index.md")
    command = [sys.executable, "-m", "sphinx", "-Q", "-c", docs, tmp_path, tmp_path / "built"]
    subprocess.run(command, check=True)
    html = (tmp_path / "built" / "index.html").read_text("utf-8")
    assert "<mfrac" in html and r"\binom" not in html and 'src="http' not in html

"""The built site, as a reader meets it in a browser."""

import os
import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from audit import DESKTOP, PHONE, broken_links, content_faults, visit
from playwright.sync_api import expect

import rejlib
from bookext.browser import MISSING, chromium, find_chromium, settle, unfold

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build" / "html"
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))
PAGES = [TOC["root"]] + [c["file"] for part in TOC["parts"] for c in part["chapters"]]
SLIDER = 'input[type="range"]'


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@contextmanager
def serve(folder):
    handler = partial(QuietHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def browser():
    if find_chromium() is None:
        unavailable(f"The browser tests did not run. {MISSING}")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with browser.new_context(viewport=DESKTOP) as context:
        context.set_default_timeout(120_000)
        yield context.new_page()


@pytest.fixture(scope="module")
def site():
    if not (SITE / "index.html").exists():
        unavailable("The browser tests need the built site: run `make book` first.")
    with serve(SITE) as address:
        yield address


def pages_with(text):
    """Count a piece of HTML in each page that has it."""
    counts = {p: (SITE / f"{p}.html").read_text("utf-8").count(text) for p in PAGES}
    return {name: count for name, count in counts.items() if count}


@pytest.mark.parametrize("name", PAGES)
def test_page_has_no_fault(page, site, name):
    assert (SITE / f"{name}.html").is_file()
    events = visit(page, f"{site}/{name}.html")
    assert content_faults(page) + broken_links(page, SITE) + events == []


def test_site_opens_from_disk_with_its_mathematics(page, site):
    page.goto((SITE / "index.html").as_uri())
    page.wait_for_url("**/book/index.html")
    page.get_by_role("link", name="Notation", exact=True).first.click()
    page.locator("article mjx-container").first.wait_for()


def test_api_reference_has_every_public_name(page, site):
    visit(page, f"{site}/book/reference/api.html")
    documented = page.locator("dt.sig").evaluate_all("all => all.map(e => e.id)")
    public = {f"rejlib.{name}" for name, x in vars(rejlib).items() if callable(x)}
    assert "rejlib.NoveltyRejection" in public and public <= set(documented)


def test_api_reference_prints_no_raw_constant_and_groups_parameters(page, site):
    visit(page, f"{site}/book/reference/api.html")
    expect(page.locator("article")).not_to_contain_text("<class")
    entry = page.locator('dt[id="rejlib.confusion_factors"] + dd')
    expect(entry).to_contain_text("y_true, y_pred (array-like")


def test_map_links_each_figure_and_equation_that_it_names(page, site):
    visit(page, f"{site}/book/reference/papers.html")
    text = page.locator("article").inner_text()
    named = re.findall(r"(Figure|equation)s? (\d+)\.(\d+)", text)
    anchors = page.locator("article a").evaluate_all("all => all.map(a => a.hash)")
    linked = [a for a in anchors if re.match(r"#(figure|equation)-", a)]
    assert named
    assert linked == ["#" + "-".join(name).lower() for name in named]


@pytest.mark.parametrize(
    ("link", "place"),
    [
        ("Figure 14.3", ".cell:has(+ p > strong:text-is('Figure 14.3.')) img"),
        ("equation 7.3", "div.math:has-text('(7.3)')"),
        ("The verdicts", "h2:has-text('The verdicts')"),
    ],
)
def test_map_leads_to_the_very_place(page, site, link, place):
    visit(page, f"{site}/book/reference/papers.html")
    page.get_by_role("link", name=link, exact=True).click()
    page.wait_for_url("**/*.html#*")
    settle(page)
    expect(page.locator(place)).to_be_in_viewport(ratio=0.9)


@pytest.mark.parametrize("figure", [".cell_output", ".live-figure"])
def test_figure_enlarges_on_a_phone(page, site, figure):
    page.set_viewport_size(PHONE)
    visit(page, f"{site}/book/rejection/09-confusion-factors.html")
    box = page.locator(f"{figure}:has(> .figure-pane)").first
    image = box.locator("img:visible")
    full_width = image.evaluate("e => e.naturalWidth")
    assert image.bounding_box()["width"] < PHONE["width"] < full_width

    image.click()
    assert image.bounding_box()["width"] == full_width
    box.get_by_role("button", name="Shrink the figure").press("Enter")
    assert image.bounding_box()["width"] < PHONE["width"]
    box.get_by_role("button", name="Enlarge the figure").press("Enter")
    assert image.bounding_box()["width"] == full_width

    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowRight")
    expect(box.locator(".figure-pane")).not_to_have_js_property("scrollLeft", 0)
    assert content_faults(page) == []


def test_menu_opens_on_a_phone(page, site):
    page.set_viewport_size(PHONE)
    visit(page, f"{site}/book/index.html")
    page.locator(".primary-toggle:visible").click()
    link = page.locator("dialog[open]").get_by_role("link", name="Notation")
    expect(link).to_be_visible()


def test_one_search_box_finds_mercer(page, site):
    events = visit(page, f"{site}/book/index.html")
    button = page.locator(".search-button__button:visible")
    expect(button).to_have_count(1)
    button.click()
    page.locator("input[type=search]:visible").fill("Mercer")
    page.keyboard.press("Enter")
    page.locator('#search-results a[href*="03-kernels"]').first.wait_for()
    assert [event for event in events if "error" in event] == []


def test_every_slider_moves_its_figure_by_keyboard(page, site):
    moved = 0
    for name in pages_with('type="range"'):
        visit(page, f"{site}/{name}.html")
        unfold(page)
        for output in page.locator(f".cell_output:has({SLIDER})").all():
            slider, frame = output.locator(SLIDER), output.locator("img:visible")
            expect(slider).to_have_accessible_name(re.compile(r"\S"))
            frames = []
            for key in ("Home", "ArrowRight", "End", "Home"):
                slider.press(key)
                frames.append(frame.get_attribute("src"))
            first, second, last, again = map(hash, frames)
            assert second != first != last and again == first, name
            moved += 1
    assert moved >= 8


@pytest.mark.parametrize("label", ["Solution", "Answer", "Show the code"])
def test_folded_box_unfolds(page, site, label):
    visit(page, f"{site}/book/svm/02-maximum-margin.html")
    box = page.locator(f'article details:has(> summary:has-text("{label}"))').first
    content = box.locator("> :not(summary)").first
    expect(content).to_be_hidden()
    box.locator("> summary").click()
    expect(content).to_be_visible()
    expect(page.locator("nav.page-toc")).not_to_contain_text(label)


@pytest.mark.parametrize("width", [1000, 1210, 1400, 1920])
def test_margin_notes_are_in_view_and_overlap_nothing(page, site, width):
    page.set_viewport_size({"width": width, "height": 800})
    names = pages_with("misprint sidebar")
    assert names
    visit(page, f"{site}/{max(names, key=names.get)}.html")
    for note in page.locator("aside.misprint:visible").all():
        for place in ("center", "end"):
            note.evaluate(
                "(e, block) => e.scrollIntoView({block, behavior: 'instant'})", place
            )
            page.wait_for_function(NOTHING_ON_NOTE, arg=note.element_handle())


NOTHING_ON_NOTE = """note => {
    const a = note.getBoundingClientRect();
    const others = document.querySelectorAll(
        "article :is(p, pre, img, table, aside), nav.page-toc");
    return a.right <= innerWidth && [...others].every(other => {
        const b = other.getBoundingClientRect();
        return note.contains(other) || !other.checkVisibility({opacityProperty: true})
            || b.right <= a.left || a.right <= b.left
            || b.bottom <= a.top || a.bottom <= b.top;
    });
}"""


def test_figures_keep_white_paper_in_the_dark_theme(page, site):
    page.emulate_media(color_scheme="dark")
    visit(page, f"{site}/book/svm/02-maximum-margin.html")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    looks = page.locator(".cell_output img").evaluate_all(
        "l => l.map(e => getComputedStyle(e)).map(s => s.backgroundColor + s.filter)"
    )
    assert set(looks) == {"rgb(255, 255, 255)none"}


# Each detector fires on a real page into which its fault is planted.
PLANTED = [
    ("script error", "<script>undefinedFunction()</script>"),
    ("console error", "<script>console.error('oops')</script>"),
    ("failed request", '<script src="absent.js"></script>'),
    ("outside request", '<script src="{elsewhere}/index.html"></script>'),
    ("bad mathematics", r'<span class="math">\(\nosuchmacro\)</span>'),
    ("bad mathematics", r'<span class="math">\(x^1^2\)</span>'),
    ("bad mathematics", '<span class="math">never typeset</span>'),
    ("unrendered markup", "<p>the margin $2 / w$</p>"),
    ("unrendered markup", "<details><p>**folded and not bold**</p></details>"),
    ("unrendered markup", "<p>[chapter 3](03-kernels.ipynb)</p>"),
    ("no alt text", '<img src="../../_static/favicon.svg">'),
    ("no alt text", '<img src="../../_static/favicon.svg" alt="_images/a.png">'),
    ("broken image", '<img src="data:image/png;base64,AAAA" alt="A figure">'),
    ("broken link", '<a href="absent.html">a page</a>'),
    ("broken link", '<a href="notation.html#absent">a section</a>'),
    ("sideways scroll", '<div style="width: 500px">too wide for a phone</div>'),
]


@pytest.mark.parametrize(("kind", "fault"), PLANTED)
def test_planted_fault_is_found(page, site, tmp_path, kind, fault):
    name = "book/reference/notation.html"
    with serve(tmp_path) as elsewhere:
        planted = fault.replace("{elsewhere}", elsewhere) + "</article>"
        html = (SITE / name).read_text("utf-8").replace("</article>", planted)
        page.route(
            f"**/{name}", lambda r: r.fulfill(body=html, content_type="text/html")
        )
        events = visit(page, f"{site}/{name}")
        faults = content_faults(page) + broken_links(page, SITE) + events
    assert any(found.startswith(kind) for found in faults), faults

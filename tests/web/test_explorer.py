import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the explorer's tests need chromium on PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-background-networking"]
        )


@pytest.fixture
def page(browser, server):
    context = browser.new_context(base_url=server)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request", lambda r: r.url.startswith((server, "data:", "blob:")) or faults.append(r.url)
    )
    yield page
    context.close()
    assert faults == []


def click(page, *cells):
    for cell in cells:
        page.click(f"#cell-{cell}")


def at(page, position):
    expect(page.locator("#position")).to_have_text(position)


def test_play_undo_redo_and_share(page):
    page.goto("/")
    click(page, 1, 5, 9, 3)
    expect(page.locator("#verdict")).to_have_text("X to move wins in 3 plies: play 7.")
    expect(page.locator("#cell-7")).to_contain_text("win in 3")
    expect(page.locator("#chart circle")).to_have_count(5)
    page.click("#undo")
    at(page, "X../.O./..X")
    page.click("#redo")
    at(page, "X.O/.O./..X")
    page.click("#line-2")
    expect(page.locator(".cell.won")).to_have_count(3)
    page.goto(page.url)
    expect(page.locator("#verdict")).to_have_text("Game over: X has won.")


def test_the_keyboard(page):
    page.goto("/")
    page.focus("#cell-1")
    for key in ("ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    at(page, ".../.X./...")
    expect(page.locator("#cell-5")).to_be_focused()
    page.keyboard.press("u")
    at(page, ".../.../...")


def test_tokens_pieces_and_layers(page):
    page.goto("/?variant=coin")
    page.click("#token-O")
    expect(page.locator("#verdict")).to_contain_text("has drawn O: play 5")
    click(page, 5)
    at(page, ".../.O./...")
    page.goto("/?variant=morris&moves=X1+O2+X6+O4+X8+O9")
    click(page, 6, 5)
    at(page, "XO./OX./.XO:ox")
    expect(page.locator("#board path")).to_have_count(16)
    page.select_option("#variant", "2x2x2")
    expect(page.locator("figcaption")).to_have_text(["Layer 1", "Layer 2"])
    page.select_option("#variant", "fano")
    expect(page.locator("#board path")).to_have_count(7)


def test_pasting(page):
    page.goto("/")
    for text, position in (("[1,0,0,0,2,0,0,0,0]", "X../.O./..."), ("O1 X2", "OX./.../...:oo")):
        page.fill("#notation", text)
        page.press("#notation", "Enter")
        at(page, position)


def test_markup_stays_text(page):
    page.goto("/?variant=<i id=planted>")
    expect(page.locator("#error")).to_contain_text("<i id")
    page.goto("/?variant=<b id>bold")
    expect(page.locator("#variant option:checked")).to_contain_text("<b id>bold@")
    page.fill("#notation", '["<i id=planted>"]')
    page.press("#notation", "Enter")
    expect(page.locator("#error")).to_contain_text("not a mark")
    expect(page.locator("#planted, option b")).to_have_count(0)


def test_the_machine_replies_and_hints_are_hidden(page):
    page.goto("/")
    page.select_option("#mode", "second")
    click(page, 1)
    at(page, "X../.O./...")
    page.reload()
    at(page, "X../.O./...")
    expect(page.locator(".gives, #moves li")).to_have_count(0)
    page.click("#undo")
    at(page, ".../.../...")


def test_statistics(page):
    page.goto("/?view=statistics")
    for figure in ("1,520", "626", "187/630"):
        expect(page.locator("#statistics")).to_contain_text(figure)
    with page.expect_download() as download:
        page.locator("#statistics a").first.click()
    assert len(download.value.path().read_text().splitlines()) == 5479


@pytest.mark.parametrize(
    "query", ["variant=coin", "variant=3x4", "variant=fano", "view=statistics"]
)
def test_a_phones_width_in_light_and_dark(page, query):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"/?{query}", wait_until="networkidle")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_the_api_docs_load_from_this_server_alone(page):
    page.goto("/docs")
    expect(page.locator(".opblock")).to_have_count(10)

"""One file, so that one worker starts one browser."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
THUMB = 36

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-background-networking"]
        )


@pytest.fixture(scope="module")
def context(browser, server):
    return browser.new_context(base_url=server)


@pytest.fixture
def page(context, server):
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    page.on(
        "request", lambda r: r.url.startswith((server, "data:", "blob:")) or faults.append(r.url)
    )
    yield page
    page.close()
    assert faults == []


def hold_lookups(page):
    """Keep the page's lookups waiting, as a long search would. Gives the list of those held."""
    held = []
    page.route("**/api/lookup?*", lambda route: held.append(route))
    return held


def says(page, selector, words):
    expect(page.locator(selector)).to_contain_text(words)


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


def test_back_forward_and_reload_restore_the_game(page):
    page.goto("/")
    click(page, 1, 5, 9)
    at(page, "X../.O./..X")
    page.go_back()
    at(page, "X../.O./...")
    page.go_back()
    at(page, "X../.../...")
    page.go_forward()
    page.reload()
    at(page, "X../.O./...")
    page.go_forward()
    at(page, "X../.O./..X")
    page.click("#undo")
    at(page, "X../.O./...")
    page.reload()
    page.click("#redo")
    at(page, "X../.O./..X")


def test_back_steps_over_the_machines_reply(page):
    page.goto("/?machine=second")
    click(page, 1)
    at(page, "X../.O./...")
    page.go_back()
    at(page, ".../.../...")


def test_a_game_is_never_lost(page):
    page.goto("/?moves=X1+O5")
    page.click("#paste button")
    click(page, 9)
    at(page, "X../.O./..X")
    page.select_option("#variant", "fano")
    at(page, ".......")
    page.click("#go-back")
    at(page, "X../.O./..X")
    expect(page.locator("#variant")).to_have_value("classic")


def test_the_machine_is_credited_only_with_its_own_moves(page):
    page.goto("/")
    click(page, 1)
    page.select_option("#mode", "first")
    says(page, "#verdict", "Your move, as O")
    expect(page.locator("main#explorer")).not_to_contain_text("machine played")
    click(page, 2)
    says(page, "#notes", "The machine played X")


def test_the_draw_and_its_odds_are_plain(page):
    page.goto("/?variant=coin&moves=X5")
    says(page, "#verdict", "Second to move, before the draw")
    says(page, "#odds .now", "Before the draw:first wins 69.1%")
    says(page, "#notes", "First drew X and played it on 5")
    says(page, "#moves-key", "are second's")
    page.click("#token-O")
    says(page, "#odds .now", "After drawing O:first wins 60.2%")
    page.reload()
    says(page, "#verdict", "has drawn O: play 2, 4, 6 or 8")


def test_connect_four_drops_discs_in_any_typed_spec(page):
    page.goto("/")
    page.fill("#spec", "4x4,gravity")
    page.press("#spec", "Enter")
    at(page, "..../..../..../....")
    click(page, 2, 2)
    at(page, "..../..../.O../.X..")
    expect(page.locator(".upright .holds-X, .upright .holds-O")).to_have_count(2)
    says(page, "#verdict", "X to move draws")


def test_vanishing_wrapped_and_blocked_boards(page):
    page.goto("/?variant=vanishing&moves=1+2+4+5+8+7")
    expect(page.locator("#cell-1")).to_have_attribute("aria-label", re.compile("vanishes next"))
    click(page, 3)
    at(page, ".OX/XO./OX.@2-4-5-8-7-3")
    page.goto("/?variant=wrap&moves=1")
    expect(page.locator(".echo.X")).to_have_text(["X"] * 3)
    page.goto("/?variant=blocked=5")
    expect(page.locator("#cell-5")).to_have_attribute("aria-label", "Cell 5, blocked")


def test_a_search_shows_itself_and_can_be_cancelled(page):
    hold_lookups(page)
    page.goto("/")
    says(page, "#thinking", "Searching")
    page.click("#cancel")
    expect(page.locator("#thinking")).to_be_hidden()
    says(page, "#cell-1", "unknown")
    page.unroute("**/api/lookup?*")
    page.click("#think-longer")
    says(page, "#verdict", "X to move draws")


def test_moves_that_were_not_proved_are_unknown(page):
    page.route("**/api/lookup?*", lambda route: route.continue_(url=hurried(route.request.url)))
    page.goto("/?variant=8x8,k=5")
    expect(page.locator("#moves .unknown")).to_have_count(64, timeout=120_000)
    says(page, "#unproved", "ran out of time")


def hurried(url):
    return re.sub(r"timeout=\d+", "timeout=0.05", url)


def test_a_late_answer_never_shows_on_a_newer_position(page):
    # The page also calls a late request off. This takes that defence away.
    page.add_init_script("AbortController.prototype.abort = () => {}")
    held = hold_lookups(page)
    page.goto("/?moves=X1")
    says(page, "#thinking", "Searching")
    click(page, 2)
    at(page, "XO./.../...")
    older, newer = held
    newer.continue_()
    says(page, "#verdict", "X to move wins")
    with page.expect_response(older.request.url):
        older.continue_()
    page.wait_for_timeout(200)
    says(page, "#verdict", "X to move wins")
    at(page, "XO./.../...")


def test_setting_up_a_position(page):
    page.goto("/")
    page.click("#set-up")
    click(page, 1, 2)
    page.click("#setup-done")
    says(page, "#error", "too many X")
    click(page, 5, 5)
    page.click("#setup-done")
    at(page, "XX./.O./...")
    says(page, "#verdict", "O to move draws: play 3")


def test_the_history_explains_each_mistake(page, cat):
    page.goto("/?moves=X1+O5+X9+O3+X7")
    expect(page.locator("#history .mistake")).to_have_text(["O3??"])
    says(page, "#mistakes", cat.review("X1 O5 X9 O3").moves[-1].reason)


def test_a_searched_game_is_judged_from_its_last_move(page):
    asked = []
    page.on("request", lambda request: "api/review" in request.url and asked.append(request.url))
    page.goto("/?variant=3x3,k=3,blocked=9&moves=X1+O8+X2+O7")
    expect(page.locator("#history .mistake").first).to_have_text("O8??")
    assert [re.search("moves=([^&]*)", url)[1] for url in asked][:3] == ["O7", "X2", "O8"]


def test_a_puzzle_is_failed_and_then_solved(page, cat):
    page.goto("/")
    page.click("#show-puzzles")
    says(page, "#verdict", "to move and win in")
    expect(page.locator(".gives")).to_have_count(0)
    puzzle = cat.lookup(page.text_content("#position"))
    assert [move.outcome for move in puzzle.moves].count("win") == 1
    click(page, puzzle.moves[-1].cell)
    says(page, "#verdict", "throws the win away")
    page.click("#undo")
    for plies in range(puzzle.plies, 0, -2):
        says(page, "#verdict", f"to move and win in {plies}")
        click(page, cat.lookup(page.text_content("#position")).moves[0].cell)
    says(page, "#verdict", "Solved")


def test_the_page_answers_while_a_puzzle_is_found_and_drops_one_that_is_late(page):
    held = []
    page.route("**/api/export?*", lambda route: held.append(route))
    page.goto("/?moves=X1")
    page.click("#show-puzzles")
    expect(page.locator("#finding")).to_be_visible()
    page.click("#show-explorer")
    expect(page.locator("#puzzles")).to_be_hidden()
    with page.expect_response("**/api/export?*"):
        held[0].continue_()
    click(page, 5)
    at(page, "X../.O./...")


def test_another_variant_gives_another_puzzle(page):
    page.goto("/?view=puzzles")
    page.select_option("#variant", "misere")
    says(page, "#verdict", "to move and win in")
    page.fill("#notation", "X1")
    page.press("#notation", "Enter")
    at(page, "X../.../...")
    expect(page.locator("#mode")).to_have_value("")


def test_a_dropped_file_is_graded(page):
    page.goto("/")
    at(page, ".../.../...")
    carried = page.evaluate_handle(
        """text => {
            const carried = new DataTransfer();
            carried.items.add(new File([text], "<i id=planted>.csv"));
            return carried;
        }""",
        "board,move\nX../.../...,5\nX../.../...,2\nX../.../...,1\n",
    )
    page.dispatch_event("body", "drop", {"dataTransfer": carried})
    for title, count in (("Moves", "3"), ("Best", "1"), ("Mistakes", "1"), ("Illegal", "1")):
        expect(page.locator(f'#grades td[data-title="{title}"]')).to_have_text(count)
    expect(page.locator("#planted")).to_have_count(0)


def test_the_picture_is_saved(page, cat):
    page.goto("/?moves=X1")
    with page.expect_download() as download:
        page.click("#save")
    assert download.value.path().read_text() == cat.lookup("X../.../...").to_svg()


@pytest.mark.parametrize(
    "query",
    ["variant=coin", "variant=connect4", "variant=qubic", "variant=8x8,k=5", "view=statistics"],
)
def test_a_phone_fits_everything_with_targets_for_a_thumb(page, query):
    page.set_viewport_size({"width": 360, "height": 700})
    if re.search("connect4|qubic|8x8", query):
        hold_lookups(page)
    page.goto(f"/?{query}")
    page.wait_for_selector("tbody" if "statistics" in query else ".cell")
    too_wide = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.outerHTML)"
    assert page.eval_on_selector_all("html, #board, #statistics section", too_wide) == []
    sides = "all => all.flatMap(e => e.offsetWidth ? [e.offsetWidth, e.offsetHeight] : [])"
    assert min(page.eval_on_selector_all("button, select", sides)) >= THUMB


def test_dark_follows_the_system(page):
    page.goto("/")
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_the_api_docs_load_from_this_server_alone(page):
    page.goto("/docs")
    expect(page.locator(".opblock")).to_have_count(12)

"""The report, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.upkeep.stores import Hashed, fill

MARKUP = '</script><img src=x onerror="window.ran=1"><b>bold</b> <!-- $data ${x} &amp;'


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def store(open_memory):
    return open_memory(embedder=Hashed())


@pytest.fixture
def view(browser, tmp_path):
    """Opens a memory's report, and requires that it loads nothing and logs no error."""
    page, path, requests, errors = browser.new_page(), tmp_path / "report.html", [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))

    def view_(memory):
        memory.report(path)
        page.goto(path.as_uri())
        return page

    yield view_
    page.close()
    assert (requests, errors) == ([path.as_uri()], [])


def test_a_report_holds_its_own_scope_and_nothing_expired(store, tmp_path):
    fill(store)
    store.scoped("bob").add("Ephemeral.", expires_at="2020-01-01")
    assert store.scoped("bob").report(tmp_path / "bob.html") == 2
    page = (tmp_path / "bob.html").read_text()
    assert ("Globex" in page, "Porto" in page, "Ephemeral" in page) == (True, False, False)


def test_the_panels_show_the_memories_and_follow_the_filters(store, view):
    store.add("🐈 Hello. I live in Lisbon.", at="2019-01-01")
    store.add("I moved to Porto with Marta.", at="2020-01-01")
    store.add("Called Marta about the café.")
    store.in_collection("documents").add("A manual.")
    page = view(store)
    listed = page.locator("#memories .text")
    expect(listed).to_have_count(4)
    expect(page.locator("#changes del")).to_have_text("I live in Lisbon")
    expect(page.locator("#changes li")).to_contain_text("I moved to Porto")
    assert sorted(page.locator("#graph text").all_text_contents()) == ["Lisbon", "Marta", "Porto"]
    expect(page.locator("#graph line")).to_have_count(1)

    page.locator("#disc").hover()  # the newest memory is at the centre
    expect(page.locator("#tooltip")).to_contain_text("Called Marta")
    page.locator("#graph g", has_text="Marta").locator("circle").click()
    expect(listed).to_have_count(2)
    page.locator("#states .active").click()
    expect(listed).to_have_text(["Called Marta about the café."])
    page.locator("#states .active").click()
    page.locator("#filters button").click()
    page.fill("#search", "CAFE")
    expect(listed).to_have_text(["Called Marta about the café."])


def test_markup_stays_text(store, view):
    memory = store.scoped(MARKUP)
    memory.add(MARKUP, id=MARKUP, speaker=MARKUP)
    memory.add("NUL \0 and lone \ud800", id="odd", at="0001-01-02")
    memory.supersede("odd", MARKUP)
    page = view(memory)
    page.fill("#search", "${x} <b>")
    expect(page.locator("#memories mark")).to_have_text(["<b>", "${x}"])
    expect(page.locator("#memories .text")).to_have_text([MARKUP])
    expect(page.locator("h1")).to_contain_text(MARKUP)
    assert (page.locator("img, b").count(), page.evaluate("window.ran")) == (0, None)


def test_a_long_list_is_shown_a_page_at_a_time(store, view):
    store.add_many({"text": f"Note {number}."} for number in range(300))
    store.add("Padding. " * 200 + "The needle.")
    page = view(store)
    expect(page.locator("#memories .text")).to_have_count(50)
    page.get_by_text("Show more").click()
    expect(page.locator("#memories .text")).to_have_count(100)
    page.fill("#search", "needle")
    expect(page.locator("#memories mark")).to_have_text("needle")


def test_an_empty_scope_has_a_report_too(store, view):
    expect(view(store).locator("#memories")).to_have_text("No memories.")

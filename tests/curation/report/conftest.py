import os
import shutil

import pytest

from tests.curation.report.listener import KEEP_WHAT_IS_PLAYED, Lab, Listener

FAIL_ON_A_BLOCKED_LOAD = "addEventListener('securitypolicyviolation', (event) => { throw Error(event.blockedURI); })"


@pytest.fixture(scope="session")
def lab_once(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("lab"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CHILDES_ALIGNED_CACHE", str(tmp_path_factory.mktemp("cache")))
        lab.make()
    return lab


@pytest.fixture
def lab(lab_once, tmp_path):
    lab = Lab(shutil.copytree(lab_once.folder, tmp_path / "lab"))
    yield lab
    lab.stop()


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        assert not os.environ.get("CI"), "CI must test the page"
        pytest.skip("no chromium on PATH")
    with playwright.sync_playwright() as tools:
        context = tools.chromium.launch(executable_path=chromium).new_context(viewport={"width": 1024, "height": 640})
        context.set_default_timeout(20_000)
        context.add_init_script(KEEP_WHAT_IS_PLAYED)
        context.add_init_script(FAIL_ON_A_BLOCKED_LOAD)
        context.on("dialog", lambda dialog: dialog.accept())  # the page asks before it is left with unsaved work
        yield context


@pytest.fixture
def open_tab(browser, lab):
    """Opens the page. Afterwards, no tab may have met an error in its script, or have tried to load from elsewhere."""
    errors = []
    spare = browser.pages  # the tab that the last test left blank, since a new one takes a new process

    def note_error(found):
        errors.append(found.error)

    def open_tab(place=""):
        page = spare.pop() if spare else browser.new_page()
        page.goto((lab.server.url if lab.server else lab.start()) + place)
        return Listener(page)

    browser.on("weberror", note_error)
    yield open_tab
    for page in browser.pages[1:]:
        page.close()
    for page in browser.pages:
        page.goto("about:blank")
    browser.remove_listener("weberror", note_error)
    assert errors == []


@pytest.fixture
def listener(open_tab):
    """A tab that shows the first line of the queue."""
    tab = open_tab()
    tab.is_on("a ball .")
    return tab

import shutil
from functools import partial

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from support import make_report, write_csv

ODD_NAMES = ["Martin Ødegaard", "J.Tucker", "Joe Mauer", "Paul O'Neill", "Müller", "李 娜"]
TEAMS = {"Jose Aldana": "HOU", "Kyle Seaver": "HOU", "Ronald Acuna": "SEA", "Max A. Ruiz": "SEA"}
MARKUP = ["<img src=x onerror=alert(1)>", '</script><b>x</b> & {{< env HOME >}} ``` "q"']
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def launch():
    """Starts Chromium, with any further options of Playwright's."""
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield partial(playwright.chromium.launch, executable_path=program, args=QUIET)


@pytest.fixture(scope="module")
def browser(launch):
    return launch()


@pytest.fixture(scope="session")
def markup_names():
    return MARKUP


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Three simulated seasons of 120 players, many of whom share a rounded estimate."""
    folder, random = tmp_path_factory.mktemp("site"), np.random.default_rng(0)
    names = [*ODD_NAMES, *MARKUP, *(f"Player P{n}x" for n in range(108)), *TEAMS]
    talent = random.normal(0.4, 0.02, len(names))
    talent[-4:] = 0.47, 0.46, 0.35, 0.34
    talent[20] = 0.62  # Far enough out that each report has a funnel.
    rows = []
    for season in (2019, 2020, 2021):
        trials = random.integers(500, 1500, len(names))
        if season == 2019:
            trials[-1] = 10  # Too few for a rank.
        made, later = random.binomial(trials, talent, (2, len(names)))
        for at, name in enumerate(names):
            held_out = [0, 0] if at == 10 else [later[at], trials[at]]
            if (name, season) != ("Joe Mauer", 2020):
                team = TEAMS.get(name) or ("Alder", "Birch")[at % 2]
                rows.append([season, name, team, made[at], trials[at], *held_out])
        rows.append([season, "Benchy McBench", "Alder", 0, 0, 4, 10])
    header = "season,player,team,successes,trials,test_successes,test_trials"
    write_csv(folder / "data.csv", header, rows)
    for more in ([], ["--next"], ["--team", "SEA", "--attempts", "100"]):
        make_report(folder, "data.csv", "--to", "html", "--qualify", "500", *more)
    return folder / "reports"


@pytest.fixture(scope="session")
def grouped(tmp_path_factory):
    """Two simulated seasons of backs and wings. The best back is far below the league's average."""
    folder, random = tmp_path_factory.mktemp("grouped"), np.random.default_rng(0)
    players = [("Best Back", "Back", 0.2), ("Ann Backer", "Wing", 0.5)]
    players += [(f"Player B{n}x", "Back", 0.1) for n in range(12)]
    players += [(f"Player W{n}x", "Wing", 0.5) for n in range(12)]
    rows = []
    for season in (2020, 2021):
        for name, group, talent in players:
            trials = 5 if name == "Player B0x" else 900
            rows.append([season, name, group, random.binomial(trials, talent), trials])
    write_csv(folder / "data.csv", "season,player,position,successes,trials", rows)
    make_report(folder, "data.csv", "--to", "html", "--group", "position", "--qualify", "500")
    return folder / "reports"


@pytest.fixture
def page_with(site, tmp_path):
    """Makes a copy of one of the site's pages, with more HTML at its end."""

    def make(added, stem="overview"):
        text = (site / f"{stem}.html").read_text(encoding="utf-8")
        (tmp_path / "page.html").write_text(text.replace("</body>", f"{added}</body>"), "utf-8")
        return tmp_path / "page.html"

    return make


@pytest.fixture
def visit(browser, site, request):
    """Opens a page offline. The test fails if the page logs anything or asks for another file."""
    contexts, faults = [], []

    def open_page(name, width=1400, height=800, within=browser, **options):
        folder = request.getfixturevalue("sample") if name == "report" else site
        path = folder / f"{name}.html" if isinstance(name, str) else name
        viewport = {"width": width, "height": height}
        contexts.append(within.new_context(viewport=viewport, offline=True, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(10_000)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: is_own(sent) or faults.append(sent.url))
        page.goto(path.as_uri())
        return page

    def is_own(sent):
        return sent.is_navigation_request() or sent.url.startswith("data:")

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []

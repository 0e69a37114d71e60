"""Every page, in a browser: light on a desktop, and dark on a phone."""

import re

from axe_playwright_python.sync_playwright import Axe

from tests.web.lived_in import every_page, show

OVERFLOWS = "document.documentElement.scrollWidth > innerWidth"
# What the colours or the width can change.
AGAIN = {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}
FIRST = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "best-practice"]}


def faults(tab, options):
    run = "options => axe.run(options).then(found => found.violations)"
    return [
        (each["id"], [node["target"] for node in each["nodes"]][:3])
        for each in tab.evaluate(run, options | {"resultTypes": ["violations"]})
        if each["impact"] in ("serious", "critical")
    ]


def test_every_page_is_accessible_and_fits_a_phone(
    browser, shared_pool, tmp_path, nothing_is_sent_unasked
):
    found = {}
    with every_page(tmp_path, shared_pool) as (server, pages), browser.new_context() as tabs:
        tabs.add_init_script(Axe().axe_script)
        tab = tabs.new_page()
        for name, response in pages.items():
            assert response.status_code < 500
            # Without this field, a second press would be taken for a new one.
            for form in re.findall(r'(?s)<form[^>]*method="post".*?</form>', response.text):
                assert 'name="once"' in form or "/lti/" in form or "data-step" in form, name
            tab.set_viewport_size({"width": 1280, "height": 800})
            tab.emulate_media(color_scheme="light")
            show(tab, server, response)
            found[name] = faults(tab, FIRST)
            tab.set_viewport_size({"width": 360, "height": 700})
            tab.emulate_media(color_scheme="dark")
            found[name] += faults(tab, AGAIN) + ["too wide"] * tab.evaluate(OVERFLOWS)

    assert {name: each for name, each in found.items() if each} == {}

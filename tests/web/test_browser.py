"""Each job of the page, driven in Chromium."""

import json

import pytest
from playwright.sync_api import expect, sync_playwright

from bayes_sym.grading.lms.gradescope import write_results

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)
PHONE = {"width": 360, "height": 700}


@pytest.fixture(scope="module")
def browser(program):
    executable_path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable_path)


@pytest.fixture
def page(browser):
    """A page at a phone's width. The test fails if it logs an error, loads from elsewhere or scrolls sideways."""
    page, errors, urls = browser.new_page(viewport=PHONE), [], []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
    page.on("request", lambda request: urls.append(request.url))
    yield page
    assert page.locator("html").evaluate("element => element.scrollWidth") <= PHONE["width"]
    page.close()
    assert not errors
    assert all(url.startswith(("http://127.0.0.1:", "blob:", "data:")) for url in urls)


def test_check_by_keyboard_alone(page, tool_server):
    page.goto(tool_server.url)
    for _ in range(page.locator("nav a, .examples button").count() + 1):
        page.keyboard.press("Tab")
    for text in ("(x + 1)^2", "(x + 1)(x + 1)\n= x^2 + 2x + 1\n= x^2 + 1", "x > 0"):
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_have_text("✗ Incorrect")
    expect(page.locator(".working .tag")).to_have_text(["✓ holds", "✗ wrong"])
    expect(page.locator(".witness math").first).to_be_visible()
    expect(page.locator(".plot polyline")).to_have_count(2)


def test_prove_previews_while_typing(page, tool_server):
    page.goto(f"{tool_server.url}prove")
    claim, preview = page.get_by_label("Claim"), page.locator("#claim-preview")
    page.get_by_label("Assumptions").fill("")
    claim.fill("x + ) = 1")
    expect(preview.locator("mark")).to_have_text(")")
    claim.press("Enter")
    expect(page.locator(".notice")).to_contain_text("at character 5")
    claim.fill("E[2X] = 2 E[X]")
    expect(preview).to_contain_text("X random")
    expect(preview.locator("math")).to_be_visible()
    claim.press("Enter")
    expect(page.locator(".verdict")).to_have_text("✓ Proved")
    claim.fill("E[2X] = 3 E[X]")
    expect(page.locator(".result-panel.outdated")).to_be_visible()
    page.get_by_role("button", name="Events").click()
    expect(page.locator(".joint-table td")).to_have_count(4)


def test_derive_from_an_example(page, tool_server):
    page.goto(f"{tool_server.url}derive")
    page.get_by_role("button", name="Counts").click()
    expect(page.locator(".result-panel")).to_contain_text("shape=14,rate=5")
    expect(page.locator(".result-panel")).to_contain_text("0.3632")  # P(Poisson(15) <= 13), the answer to the query
    assert page.locator(".result-panel img").first.evaluate("image => image.decode().then(() => image.naturalWidth)")


def test_audit_pasted_chosen_and_dropped_documents(page, tool_server, tmp_path):
    page.goto(f"{tool_server.url}audit")
    verdict = page.locator(".verdict")
    page.get_by_role("button", name="Audit").click()
    expect(verdict).to_have_text("✗ Refuted 1 of 3 steps")

    (tmp_path / "notes.tex").write_text(r"Déjà vu: \[ (a + 1)^2 = a^2 + 2a + 1 \]", "utf-16")
    page.get_by_label("File").set_input_files(tmp_path / "notes.tex")
    expect(verdict).to_contain_text("1 of 1 steps confirmed")
    expect(page.get_by_label("Document")).to_have_value(r"Déjà vu: \[ (a + 1)^2 = a^2 + 2a + 1 \]")

    transfer = page.evaluate_handle("new DataTransfer()")
    transfer.evaluate("(transfer, text) => transfer.items.add(new File([text], 'b.md'))", "$$(a + 1)^2 = a^2 + 1$$")
    page.dispatch_event("main", "drop", {"dataTransfer": transfer})
    expect(verdict).to_have_text("✗ Refuted 1 of 1 steps")


def test_open_a_proof_report_in_both_schemes(page, tool_server):
    page.goto(f"{tool_server.url}reports")
    page.locator("a[href='/reports/binomial-mle']").click()
    expect(page.locator(".badge.proved").first).to_be_visible()
    expect(page.locator(".embedded math").first).to_be_visible()
    expect(page.locator(".card")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator(".card")).not_to_have_css("background-color", "rgb(255, 255, 255)")


def test_practise_reload_and_download(page, practice_server, assignment_path, tmp_path):
    page.goto(practice_server.url)
    expect(page.locator("h1")).to_have_text("Quiz <i>1</i>")
    expect(page.locator(".question math")).to_have_text("θ∈[0,1]")
    answers = {"posterior": "Beta(731, 269)", "mean": "731/(731 + 269)\n= 0.731", "slope": "731x - 977", "essay": "So."}
    for problem_id, answer in answers.items():
        page.locator(f"[data-problem={problem_id}] textarea").fill(answer)
    for choice in ("B", "Beta", "Gamma"):
        page.get_by_label(choice, exact=True).check()

    page.reload()
    expect(page.locator("[data-problem=slope] .preview math")).to_be_visible()
    for button in page.get_by_role("button", name="Check").all():
        button.click()
    expected = ["◐ Partial credit 1 of 2", "◐ Partial credit 1.5 of 2", "✗ Incorrect 0 of 1"]
    expect(page.locator(".verdict")).to_have_text([*expected, "✓ Correct 1 of 1", "✓ Correct 1 of 1"])
    expect(page.locator("[data-problem=slope] .feedback math")).to_have_text("β")

    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    download.value.save_as(tmp_path / "submission" / download.value.suggested_filename)
    results = write_results(assignment_path, tmp_path / "submission", tmp_path / "results.json", 10)
    assert [test["score"] for test in json.loads(results.read_text())["tests"]] == [1, 1.5, 0, 1, 0, 1]

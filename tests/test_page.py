import pytest
import soundfile
from playwright.sync_api import expect


@pytest.fixture
def port(serving):
    with serving() as port:
        yield port


def test_the_page_keeps_the_text_as_typed_and_follows_it(port, browse):
    typed = "It costs $5 <img src=x>, Привет 😀\n\non a long Monday morning."
    with browse() as page:
        page.goto(f"http://127.0.0.1:{port}/")
        page.fill("#text", typed)
        expect(page.locator("#count")).to_have_text(f"{len(typed)} of 4096 characters")
        page.click("#speak")
        with page.expect_download() as download:
            page.click("#download")
        assert soundfile.info(download.value.path()).duration > 2
        assert page.locator("#words").text_content() == typed
        expect(page.locator("#note")).to_contain_text("left out: Привет")
        page.click(".word:has-text('Monday')")
        page.wait_for_function("() => document.querySelector('.lit')?.textContent == 'morning'")

        curve, asked = page.locator(".word:has-text('long') path"), []
        low = curve.bounding_box()["y"] - page.locator("#words").bounding_box()["y"]
        page.on("request", lambda request: asked.append(request.post_data_json))
        with page.expect_response("**/timed"):
            page.evaluate("""() => {
                for (pitch.value = 0; pitch.value < 12; ) {
                    pitch.stepUp();
                    pitch.dispatchEvent(new Event("change"));
                }
            }""")
        page.wait_for_selector("#download")
        assert [body["pitch"] for body in asked] == [12]
        assert curve.bounding_box()["y"] - page.locator("#words").bounding_box()["y"] < low - 8

        page.fill("#text", "a" * 5000)
        page.click("#speak")
        expect(page.locator("#problem")).to_contain_text("4096")
        expect(page.locator("#result")).to_be_hidden()


def test_the_page_asks_for_a_key_and_tells_a_wrong_one(serving, browse):
    with browse() as page:
        with serving("--api-key", "sesame") as port:
            page.goto(f"http://127.0.0.1:{port}/")
            expect(page.locator("#note")).to_contain_text("Enter the key")
            for key, problem in (("wrong", "That key is wrong."), ("sesame", "")):
                page.fill("#key", key)
                page.locator("#key").blur()
                expect(page.locator("#problem")).to_have_text(problem)
            expect(page.locator("#voice")).to_contain_text("slt")
        page.click("#speak")
        expect(page.locator("#problem")).to_contain_text("does not answer")

"""The time from an agent's reply to its showing in the widget, in Chromium, and the script's size.

python -m benchmarks.widget
"""

import shutil
import statistics
import time

from playwright.sync_api import Page, sync_playwright

from benchmarks.server import Server, running

REPLIES = 200
# The first frame after the reply is in the log. Both clocks are this machine's.
WATCH = """() => {
    const log = document.querySelector("deskhand-chat").shadowRoot.querySelector("[role=log]");
    window.shown = new Promise((resolve) => new MutationObserver((_, observer) => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
    }).observe(log, { childList: true }));
}"""


def delays(server: Server, page: Page) -> list[float]:
    """In milliseconds, from just before the agent's request is sent."""
    page.get_by_role("button", name="Open chat").click()
    page.get_by_role("button", name="Talk to a person").click()
    page.get_by_text("Waiting for a person").wait_for()
    conversation = page.evaluate("JSON.parse(Object.values(localStorage)[0]).id")
    found = []
    for number in range(REPLIES):
        page.evaluate(WATCH)
        time.sleep(0.1)
        began = 1000 * time.time()
        server.post(f"/conversations/{conversation}/replies", json={"text": f"Reply {number}. Does that help?"})
        found.append(page.evaluate("shown") - began)
    return found


def main() -> None:
    with running() as server, sync_playwright() as playwright:
        script = str(server.client.base_url.join("/widget.js"))
        print(f"widget.js: {server.client.get(script).num_bytes_downloaded:,} bytes gzipped")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        # Any page of another origin will do as the host.
        page.goto(script.replace("127.0.0.1", "localhost"))
        page.set_content(f'<!doctype html><body><script src="{script}"></script>')
        found = delays(server, page)
    median, slow = statistics.median(found), statistics.quantiles(found, n=20)[-1]
    print(f"{REPLIES} replies: median {median:.0f} ms, 95th percentile {slow:.0f} ms, slowest {max(found):.0f} ms")


if __name__ == "__main__":
    main()

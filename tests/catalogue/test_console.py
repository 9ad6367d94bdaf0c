"""An admin's way through the catalogue's pages, and what customers then hear."""

from playwright.sync_api import expect

from bot.web.access import SIGN_IN_COOKIE

NAME = "<img src=x> Kettle"
FILE = f"Name,Price,Capacity,Supplier\n{NAME},29.00,1.7 l,Acme\nToaster,35.00,,Acme\n".encode()


def test_an_import_is_previewed_applied_and_asked_about(shop, new_page):
    accounts, page, errors = shop.services.accounts, new_page(), []
    token = accounts.create_admin(accounts.new_setup_token(), "ada@example.com", "a long password")
    page.context.add_cookies([{"name": SIGN_IN_COOKIE, "value": token, "url": shop.url}])
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("console", lambda line: errors.append(line.text) if "Security Policy" in line.text else None)

    def choose(content):
        page.locator("#files").set_input_files({"name": "range.csv", "mimeType": "text/csv", "buffer": content})

    page.goto(f"{shop.url}/console/products")
    choose(b"Name,Price\nKettle,soon\n")
    expect(page.get_by_role("alert").filter(has_text="Row 2")).to_be_visible()
    choose(FILE)
    expect(page.get_by_text(f"Adds 2 products: {NAME}, Toaster")).to_be_visible()
    expect(page.locator("#preview-columns dd").last).to_have_text("Supplier")
    assert shop.admin.get("/products").json() == []
    page.get_by_role("button", name="Apply import").click()
    page.get_by_role("link", name=NAME).click()
    expect(page.get_by_text("Acme Internal")).to_be_visible()

    page.get_by_role("link", name="Columns and currency").click()
    page.get_by_label("Currency").fill("gbp")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved the currency.")).to_be_visible()
    customer = shop.customer()
    assert customer.say("how much does the kettle hold?")["short_answer"] == "1.7 l"
    assert customer.say("and what's the price?")["short_answer"] == "£29.00"
    page.get_by_label("Capacity").uncheck()
    expect(page.get_by_text("Capacity is now internal.")).to_be_visible()
    assert shop.ask("how much does the kettle hold?")["kind"] == "decline"

    page.get_by_role("link", name="Feeds").click()
    page.get_by_label("Address of a CSV").fill(f"{shop.url}/healthz")
    page.get_by_role("button", name="Add feed").click()
    expect(page.get_by_text("private or loopback address")).to_be_visible()
    assert errors == []

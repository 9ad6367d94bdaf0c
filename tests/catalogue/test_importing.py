import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlalchemy import func, select

from bot.database import open_database
from bot.settings import Settings
from knowledge_base.catalogue import store, tables
from knowledge_base.catalogue.columns import is_safe
from knowledge_base.catalogue.shelf import Shelf
from knowledge_base.catalogue.store import Catalogue
from knowledge_base.errors import BadImport
from knowledge_base.spreadsheets import write_table

SAMPLES = Path(__file__).parents[2] / "benchmarks" / "catalogues"
CLEAN = "Name,SKU,Price,Stock,Colour\nCafé Mug,M-1,12.50,3,Blue\nTeapot,T-1,1250.00,0,White\n"
SHOPIFY = """Handle,Title,Body (HTML),Vendor,Published,Option1 Name,Option1 Value,Variant Grams,\
Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,Cost per item,Image Src,Status
tee,Harbour Tee,<p>Soft.</p><ul><li>Cotton &amp; linen</li></ul>,Keld,TRUE,Size,S,150,shopify,0,deny,20.00,7,a,active
tee,,,,,,M,0,shopify,0,continue,22.00,7,,
tee,,,,,,,,,,,,,b,
cap,Cap,,Keld,TRUE,Title,Default Title,0,,0,deny,9.00,2,,active
hat,Hat,,Keld,TRUE,Title,Default Title,0,,0,deny,9.00,2,,draft
"""


@pytest.fixture
def catalogue(tmp_path, models):
    engine = open_database(Settings(data=tmp_path))
    yield Catalogue(engine, models.embedder.embed)
    engine.dispose()


def load(catalogue, text, name="products.csv", **options):
    return catalogue.import_file(name, text.encode() if isinstance(text, str) else text, **options)


def stored(catalogue):
    return {product.name: product for _, product in catalogue.read()}


def summary(catalogue):
    return {
        name: [(each.sku, each.price.amount, each.stock, *each.attributes.values()) for each in product.variants]
        for name, product in stored(catalogue).items()
    }


ROWS = [line.split(",") for line in CLEAN.splitlines()]
AS_SAVED = {
    "clean.csv": CLEAN.encode(),
    "byte-order-mark.csv": CLEAN.encode("utf-8-sig"),
    "excel.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "unicode.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons.csv": CLEAN.replace(",", ";").replace(".", ",").replace("1250", "1.250").encode(),
    "title.csv": f"Spring prices,,,,\n,,,,\n{CLEAN}\n,,,,\n".encode(),
    "UPPER.CSV": CLEAN.replace("Name,SKU,Price,Stock", " NAME ,sku,PRICE,stock").encode(),
    "repeated-row.csv": f"{CLEAN}{CLEAN.splitlines()[1]}\n".encode(),
    "units-and-total.csv": (CLEAN.replace("Colour\n", "Colour\n,,€,,\n") + "Total,,1262.50,3,\n").encode(),
    "book.xlsx": write_table(".xlsx", ROWS[0], ROWS[1:]),
    "list.json": json.dumps({"products": [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]}).encode(),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_a_file_as_people_save_it_gives_the_same_products(catalogue, name):
    load(catalogue, AS_SAVED[name], name)
    assert summary(catalogue) == {"Café Mug": [("M-1", 12.5, "in", "Blue")], "Teapot": [("T-1", 1250, "out", "White")]}


@pytest.mark.parametrize(
    ("heading", "cell", "amount", "written"),
    [
        ("Price", "£1,690", 1690, "£1,690"),
        ("Price", "1 250,5 €", 1250.5, "1 250,5 €"),
        ("Price", "15.00 USD", 15, "15.00 USD"),
        ("Price", "CHF 1'200.-", 1200, "CHF 1'200.-"),
        ("Price (EUR)", "9.90", 9.9, "€9.90"),
        ("price_gbp", "9", 9, "£9"),
        ("Price in SEK", "99", 99, "99 SEK"),
        ("Price", "9.90", 9.9, "9.90"),
    ],
)
def test_a_price_is_kept_as_typed_and_no_currency_is_guessed(catalogue, heading, cell, amount, written):
    report = load(catalogue, f'Name,{heading}\nMug,"{cell}"\n')
    price = stored(catalogue)["Mug"].variants[0].price
    assert (price.amount, price.written("")) == (amount, written)
    assert bool(report.warnings) == (written == "9.90")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Name,Price\nBowl,5\nJug,cheap\n", 'Row 3: "cheap" under "Price" is not a price'),
        ("Name,Price\nBowl,5\nJug,-5\n", "Row 3.*not a price"),
        ("Name,Price\nBowl,5\nJug,10-12\n", "Row 3.*not a price"),
        ("Name,Price\nBowl,5\nJug,1.250\n", "Row 3.*thousands or decimals"),
        ("Name,Stock\nBowl,5\nJug,some\n", "Row 3.*not a stock level"),
        ("Name,Status\nBowl,active\nJug,maybe\n", "Row 3.*whether customers may hear"),
        ("Name,Price\nBowl,5\n,6\n", 'Row 3 has no "Name"'),
        ("Name,Price\nBowl,5\nBowl,6\n", "Row 3 and row 2 are both"),
        ("Name,SKU\nBowl,B-1\nJug,B-1\n", "Row 3 has the code.*row 2"),
        ("Name,Price,price\nBowl,5,6\n", "Two columns"),
        ("Thing,Price\nBowl,5\n", "no column for the product's name"),
        ("Name,Price\n", "no products"),
        (f"Name\n{'x' * 301}\n", "Row 2.*too long"),
    ],
)
def test_a_bad_file_is_refused_whole_with_its_row(catalogue, text, message):
    load(catalogue, CLEAN)
    before = summary(catalogue)
    with pytest.raises(BadImport, match=message):
        load(catalogue, text, retire=True)
    assert summary(catalogue) == before


def test_a_shopify_export(catalogue):
    report = load(catalogue, SHOPIFY)
    tee, cap, hat = stored(catalogue).values()
    assert (tee.description, tee.options) == ("Soft.\nCotton & linen", ["Size"])
    assert [(tee.label(each), each.price.text, each.stock) for each in tee.variants] == [
        ("S", "20.00", "out"),
        ("M", "22.00", "backorder"),
    ]
    assert cap.variants[0].stock == "", "Shopify writes 0 for stock that it does not track"
    assert (cap.published, hat.published) == (True, False)
    assert {each.name for each in report.columns if each.is_public and not each.role} == {"Brand", "Size", "Weight (g)"}


def test_a_woocommerce_export(catalogue):
    load(catalogue, (SAMPLES / "outdoors" / "products.csv").read_bytes())
    products = stored(catalogue)
    jacket = products["Fellside Rain Jacket"]
    assert [jacket.label(each) for each in jacket.variants] == ["S, Red", "M, Red", "M, Navy", "L, Navy"]
    assert products["Ember Down Jacket"].variants[0].current_price.text == "169"
    assert products["Tarn Fleece Pullover"].variants[0].current_price.text == "55", "its sale is over"
    assert not products["Summit Storm Tent"].published


def test_row_numbers_are_no_codes_and_a_pack_size_is_no_stock(catalogue):
    load(catalogue, "id,name,price,quantity\n1,Flour,2,500 g\n")
    load(catalogue, "id,name,price\n1,Yeast,1\n")
    assert summary(catalogue) == {"Flour": [("", 2, "", "1", "500 g")], "Yeast": [("", 1, "", "1")]}


def test_nested_json(catalogue):
    sizes = '[{"sku": "a1", "size": "S", "price": {"amount": 9.50, "currency": "EUR"}}, {"sku": "a2", "size": "L"}]'
    report = load(catalogue, f'[{{"title": "Mug", "supplier": {{"name": "Acme"}}, "variants": {sizes}}}]', "a.json")
    mug = stored(catalogue)["Mug"]
    assert (mug.options, mug.variants[0].price.written("")) == (["size"], "€9.50")
    assert [each.name for each in report.columns if not each.is_public] == ["supplier name"]


INTERNAL = {
    **dict.fromkeys(["Cost", "unit_cost", "COGS", "Buy", "Landed", "Trade", "EK", "Net", "CP", "WAC", "Floor"], "4.20"),
    **dict.fromkeys(["Margin", "GP%", "Mark-up", "Uplift", "Mgn"], "35%"),
    **dict.fromkeys(["Supplier", "Vendor", "Bought from", "Source", "Provider", "Lieferant", "Partner"], "Acme"),
    **dict.fromkeys(["Notes", "Comments", "Internal colour", "FYI", "Misc", "Known issues", "Column1"], "push these"),
    **dict.fromkeys(["Storage bay", "Brand rating", "Fault type", "Range review", "Colour to be dropped"], "Poor"),
    **dict.fromkeys(["Warranty claims", "Stock age", "Manufacturer net", "Size of last order", "No. of views"], "14"),
    **{"Weight cost": "3", "Lead time": "6 weeks", "Bin": "A4", "Last": "£3", "Units sold": "40", "Min qty": "12"},
}
PUBLIC = {
    **{"Colour": "Red", "Weight (kg)": "1.25", "Max load": "120 kg", "Tasting notes": "Plum", "Thread count": "400"},
    **{"Number of keys": "61", "SPF": "30", "Power source": "Mains", "Care label": "Hand wash"},
    **{"Dishwasher safe": "Yes", "Noise": "42 dB", "Grape": "Merlot", "Seats": "3", "Run time": "9 hours"},
    **{"Power source": "Mains", "Brand": "Keld Ltd", "Brakes": "Disc", "Lens mount": "RF"},
}


def test_only_columns_that_are_safe_start_out_public(models):
    judged = {name for name, value in (INTERNAL | PUBLIC).items() if is_safe(name, [value], models.embedder.embed)}
    assert judged == set(PUBLIC)


def test_an_update_keeps_what_the_file_lacks_and_the_admins_choices(catalogue):
    load(
        catalogue,
        "Name,SKU,Size,Price,Colour,Published\nTee,T-S,S,10,Red,yes\nTee,T-L,L,12,Red,yes\nCap,C-1,,5,Blue,no",
    )
    catalogue.set_public("colour", False)
    report = load(catalogue, "name,sku,price,COLOUR\nTee,T-L,14,Green\nSun Cap,C-1,6,\n")
    assert (report.added.count, report.updated.names) == (0, ["Tee", "Sun Cap"])
    assert summary(catalogue) == {
        "Tee": [("T-S", 10, "", "S", "Red"), ("T-L", 14, "", "L", "Green")],
        "Sun Cap": [("C-1", 6, "")],
    }
    assert not stored(catalogue)["Sun Cap"].published
    assert {each.name: each.is_public for each in catalogue.columns()} == {"Size": True, "Colour": False}
    with pytest.raises(BadImport, match=r"Row 2.*several variants"):
        load(catalogue, "Name,Price\nTee,1\n")


def test_preview_retire_and_a_second_process(engine, models, monkeypatch):
    monkeypatch.setattr(store, "BATCH", 1)
    catalogue, other = Catalogue(engine, models.embedder.embed), Shelf(Catalogue(engine, models.embedder.embed))
    load(catalogue, CLEAN)
    assert load(catalogue, CLEAN).unchanged == 2
    assert sorted(other.current().names.values()) == ["Café Mug", "Teapot"]

    newer, state = "Name,Price,Width\nTeapot,30,9 cm\nJug,8,7 cm\n", (catalogue.state(), catalogue.columns())
    preview = load(catalogue, newer, retire=True, preview=True)
    assert (preview.added.names, preview.updated.names, preview.retired.names) == (["Jug"], ["Teapot"], ["Café Mug"])
    assert (catalogue.state(), catalogue.columns()) == state

    load(catalogue, newer, retire=True)
    assert sorted(other.current().names.values()) == ["Jug", "Teapot"]
    assert [each.product.name for each in catalogue.page(10, 0, "TEA")] == ["Teapot"]


def test_questions_go_on_while_an_import_is_indexed_but_never_hear_what_it_replaced(catalogue, monkeypatch):
    shelf, indexing, finish = Shelf(catalogue), threading.Event(), threading.Event()
    load(catalogue, CLEAN)
    before, live_ids = shelf.current(), catalogue.live_ids
    load(catalogue, "Name,Published\nTeapot,no\n")
    monkeypatch.setattr(catalogue, "live_ids", lambda: (indexing.set(), finish.wait(30), live_ids())[-1])
    with ThreadPoolExecutor() as threads:
        after = threads.submit(shelf.current)
        indexing.wait(30)
        assert shelf.current(patience=0) is before
        assert [each.name for key in before.names if (each := shelf.product(before, key))] == ["Café Mug"]
        finish.set()
    assert list(after.result().names.values()) == ["Café Mug"]


def test_the_first_index_is_waited_for(catalogue, monkeypatch):
    load(catalogue, CLEAN)
    shelf, indexing, live_ids = Shelf(catalogue), threading.Event(), catalogue.live_ids
    monkeypatch.setattr(catalogue, "live_ids", lambda: (indexing.set(), time.sleep(0.3), live_ids())[-1])
    with ThreadPoolExecutor() as threads:
        threads.submit(shelf.current)
        indexing.wait(30)
        assert sorted(shelf.current(patience=0).names.values()) == ["Café Mug", "Teapot"]


def test_a_row_of_units_may_have_dashes_and_repeat_a_heading(catalogue):
    load(catalogue, "Name,Price,Stock,Weight (kg),Width\n,$,-,kg,cm\nMug,5,3,1,9\n")
    assert stored(catalogue)["Mug"].variants[0].attributes == {"Weight (kg)": "1", "Width (cm)": "9"}


def test_staged_rows_count_for_nothing_until_they_are_switched_on(engine, models):
    catalogue = Catalogue(engine, models.embedder.embed)

    def fail(_connection):
        raise ConnectionError

    with pytest.raises(ConnectionError):
        load(catalogue, CLEAN, check=fail)
    with engine.connect() as connection:
        assert connection.scalar(select(func.count()).select_from(tables.products)) == catalogue.count() == 0


def test_an_import_that_is_overtaken_is_planned_again(catalogue, monkeypatch):
    plan, rivals = store.plan, ["Name,Colour\nMug,Red\n"]

    def overtaken(*arguments, **options):
        if rivals:
            load(catalogue, rivals.pop())
        return plan(*arguments, **options)

    monkeypatch.setattr(store, "plan", overtaken)
    load(catalogue, "Name,Price\nMug,5\n")
    assert (catalogue.count(), summary(catalogue)) == (1, {"Mug": [("", 5, "", "Red")]})

"""The page in Chromium, against the real command."""

import re
import signal

import openpyxl
import polars as pl
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)

HOSTILE = ['<img src=x onerror="alert(1)">', "</script><script>alert(2)</script>", "{name} &amp; '"]


def shown_row(page):
    """The position of the row in view, once there is one."""
    expect(page.locator(".card[data-row]")).to_have_attribute("data-row", re.compile(r"\d"))
    return int(page.locator(".card[data-row]").get_attribute("data-row")) - 2


def when_saved(page):
    expect(page.locator("#saved")).to_have_text(re.compile("^(Saved|已保存)$"))


def label_counts(page):
    return page.locator("aside tbody td:nth-of-type(1)")


def test_keys_label_and_nothing_saved_is_lost_to_a_kill(label, visit, table, customers, tmp_path):
    server = label(table, "--label", "status")
    page, answered = visit(server), []
    expect(page.locator("#estimate")).to_have_attribute("data-labels", "60")
    for _ in range(12):
        answered.append(row := shown_row(page))
        is_random = page.locator(".card[data-row]").get_attribute("data-kind") == "random"
        assert not (is_random and "%" in page.locator(".choices").inner_text())
        page.keyboard.press("1" if customers["truth"][row] == "leaves" else "2")
    skipped = shown_row(page)
    page.keyboard.press("ArrowRight")
    assert len({*answered, skipped, shown_row(page)}) == 14
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".card[data-row]")).to_have_attribute("data-row", str(skipped + 2))
    page.get_by_label(f"Label of row {answered[-1] + 2}", exact=True).select_option("")
    expect(page.locator("#estimate")).to_have_attribute("data-labels", "71")
    page.locator("#goal").select_option("0.7")
    expect(page.locator("#accepted")).to_contain_text("of 169")
    when_saved(page)

    server.end(signal.SIGKILL)
    expect(page.get_by_role("alert")).to_contain_text("The server has stopped")
    page = visit(label(table, "--label", "status"))
    expect(page.locator("#goal")).to_have_value("0.7")
    page.get_by_role("link", name="Finish").click()
    with page.expect_download() as download:
        page.locator("#download-table").click()
    assert download.value.suggested_filename == "t.filled.csv"
    out = pl.read_csv(download.value.path())
    picked = out["status_picked"]
    assert picked[answered[-1]] == ("skipped" if is_random else None)  # its label was withdrawn
    assert {*picked.is_not_null().arg_true(), answered[-1]} == set(answered)
    assert (out["status"] == customers["truth"]).sum() == 71


def test_hostile_text_stays_text_and_two_tabs_agree(label, visit, tmp_path):
    notes = [f"{HOSTILE[n % 3]} note {'rare' if n % 20 == 7 else 'usual'} {n}" for n in range(60)]
    labels = [HOSTILE[n % 3] if n < 6 else None for n in range(60)]
    pl.DataFrame({HOSTILE[0]: notes, "y": labels}).write_csv(tmp_path / "t.csv")
    server = label("t.csv", "--label", "y")
    first, second = visit(server), visit(server)
    row = shown_row(first)
    expect(first.locator(".cells dd")).to_have_text(notes[row])

    second.get_by_role("link", name="Table").click()
    second.locator("#search").fill("RARE")
    expect(second.locator("#found")).to_have_text("1 to 3 of 3")
    second.locator("#bulk-label").fill("<b>rare</b>")
    second.get_by_role("button", name="Label these (3)").click()
    expect(label_counts(first)).to_have_text(["2", "2", "2", "3"])
    second.get_by_role("button", name="Undo").click()
    expect(label_counts(first)).to_have_text(["2", "2", "2"])

    row = shown_row(first)
    second.locator("#search").fill(f"note {'rare' if row % 20 == 7 else 'usual'} {row}")
    second.get_by_label(f"Label of row {row + 2}", exact=True).select_option(HOSTILE[0])
    expect(first.locator(".card[data-row]")).not_to_have_attribute("data-row", str(row + 2))
    second.get_by_role("link", name="Classes").click()
    second.get_by_label(f"Name of {HOSTILE[0]}").fill(HOSTILE[1])
    second.keyboard.press("Enter")
    expect(label_counts(first)).to_have_text(["5", "2"])
    assert [page.locator("body :is(img, script, b)").count() for page in (first, second)] == [0, 0]


def test_a_dropped_workbook_with_many_classes_in_chinese(label, visit, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["封面"])
    sheet = book.create_sheet("数据")
    for row in [
        ("评论", "类别"),
        *((f"第{n}条评论很好吃", "NA" if n == 0 else None) for n in range(40)),
    ]:
        sheet.append(row)
    book.save(tmp_path / "表.xlsx")
    page = visit(label("--lang", "zh"))
    page.locator("#file").set_input_files(tmp_path / "表.xlsx")
    expect(page.locator("#sheet")).to_have_value("数据")
    page.locator("#column").select_option("类别")
    page.locator("#classes").fill("\n".join(f"类{letter}" for letter in "甲乙丙丁戊己庚辛壬癸"))
    page.locator("#begin").click()
    page.locator("#choice").get_by_role("button", name="没有标签").click()

    row = shown_row(page)
    composing = page.context.new_cdp_session(page)
    composing.send(
        "Input.imeSetComposition", {"text": "bing", "selectionStart": 4, "selectionEnd": 4}
    )
    for key, code in ("1", "Digit1"), ("Enter", "Enter"), ("ArrowRight", "ArrowRight"):
        event = {"type": "rawKeyDown", "key": key, "code": code, "windowsVirtualKeyCode": 229}
        composing.send("Input.dispatchKeyEvent", event)
    composing.send("Input.insertText", {"text": "丙"})
    expect(page.locator(".choices button span")).to_have_text(["类丙", "新类别：丙"])
    assert shown_row(page) == row
    page.keyboard.press("Enter")
    expect(page.get_by_label(f"第 {row + 2} 行的标签")).to_have_value("类丙")
    expect(page.locator("#updating")).to_be_empty()
    for screen in ("#label", "#table", "#classes", "#finish"):
        page.locator(f"nav [href='{screen}']").click()
        assert not re.findall(r"[A-Za-z]{2,} [a-z]{2,}", page.locator("body").inner_text())
        assert page.evaluate("document.documentElement.scrollWidth") == 1024


def test_numbers_are_typed_and_a_word_is_not_taken(label, visit, customers, tmp_path):
    spend = customers["spend"].set(customers["status"].is_null(), None)
    customers.drop("truth").with_columns(spend).write_csv(tmp_path / "t.csv")
    page = visit(label("t.csv", "--label", "spend"))
    row = shown_row(page)
    for text in ("lots", "1,250.5"):
        assert shown_row(page) == row
        page.locator("#answer").fill(text)
        page.keyboard.press("Enter")
    expect(page.get_by_label(f"Label of row {row + 2}", exact=True)).to_have_value("1250.5")
    expect(page.locator("#estimate")).to_have_attribute("data-labels", "61")
    expect(page.locator(".figure")).to_contain_text("RMSE")


def test_typed_answers_land_on_their_rows_whatever_they_start_with(label, visit, table):
    def recent():
        when_saved(page)
        editors = page.locator(".recent :is(select, input)")
        return [editor.input_value() for editor in editors.all()][::-1]

    def type_in(*answers):
        for answer in answers:
            shown_row(page)
            page.keyboard.type(f"{answer}\n")
            when_saved(page)

    page = visit(server := label(table, "--label", "wrong"))
    page.get_by_role("button", name="Change").click()
    page.locator("#name").fill("price")
    page.locator("#begin").click()
    type_in("12.5", "13.1", "250")
    assert recent() == ["12.5", "13.1", "250"]
    server.end()

    page = visit(label(table, "--label", "kind"))
    type_in("non-urgent", "urgent")
    held = []
    page.route("**/do/undo", lambda route: held.append(route))
    for key in ("1", "ArrowLeft", "2", "3"):  # all before the undo is answered
        page.keyboard.press(key)
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    assert recent() == ["non-urgent", "urgent", "urgent"]
    type_in(" stars")
    page.locator(".recent select").last.focus()
    page.locator(".recent select").last.select_option("urgent")
    type_in("1 star", "1 star")
    assert recent()[-5:] == ["urgent", "3 stars", "urgent", "1 star", "1 star"]


def test_images_are_shown_and_keywords_predict_before_any_label(
    label, visit, tickets, photos, tmp_path
):
    page = visit(server := label(photos, "--embed", tmp_path))  # no model, but the rows still show
    page.locator("#begin").click()
    shown_row(page)
    expect(page.locator(".cells img")).to_have_js_property("naturalWidth", 40)
    server.end()

    tickets.drop("truth").write_csv(tmp_path / "t.csv")
    (tmp_path / "c.csv").write_text("class,keywords\nbilling,refund\ndelivery,parcel\nlogin,\n")
    page = visit(label("t.csv", "--label", "topic", "--classes", "c.csv"))
    page.get_by_role("link", name="Classes").click()
    page.get_by_label("Keywords of login").fill("password; locked")
    page.keyboard.press("Tab")
    counts = [str((tickets["truth"] == name).sum()) for name in ("billing", "delivery", "login")]
    expect(page.locator("aside tbody td:nth-of-type(2)")).to_have_text(counts)
    page.get_by_role("link", name="Finish").click()
    with page.expect_download() as download:
        page.locator("#download-classes").click()
    assert pl.read_csv(download.value.path())["keywords"][2] == "password; locked;"


def test_the_demo_needs_no_data(label, visit):
    page = visit(label("--demo"))
    shown_row(page)
    expect(page.locator(".choices span")).to_have_text(["delivery", "billing", "product"])

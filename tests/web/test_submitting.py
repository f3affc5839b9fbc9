import tomllib

from playwright.sync_api import expect

NAME = 'a "b" \\n\'\x7f [log] # ü'


def shown_config(visitor):
    return tomllib.loads(visitor.page.locator("textarea").input_value())


def test_the_fields_write_the_config_that_is_submitted(daemon, sign_in):
    user = sign_in("submitter", "/submit")
    field = user.page.get_by_label
    field("Name (optional)").fill(NAME)
    user.press("Add an engine")
    field("Format").select_option("gauntlet")
    field("Games for each pairing").fill("4")
    field("Time control").select_option(label="Other")
    field("Minutes + seconds").fill("10 + 5")
    assert shown_config(user) == {
        "name": NAME,
        "players": [{"engine": "search"}, {"engine": "random"}, {"engine": "search"}],
        "time": {"control": "600+5"},
        "match": {"format": "gauntlet", "games": 4},
    }
    field("Name (optional)").fill(name := NAME.replace("\x7f", ""))
    user.press("Submit")
    user.sees(name, "h1")
    user.sees("0 of 8 games")
    user.press("Cancel")
    user.press("Cancel the match")
    user.sees("Cancelled", "h1")


def test_mistakes_are_told_in_the_words_and_the_language_of_the_form(sign_in):
    user = sign_in("submitter", "/submit", locale="de-DE")
    field, problem = user.page.get_by_label, user.page.locator(".problem")
    field("SPRT").check()
    field("unter H1").fill("-1")
    assert (shown_config(user)["sprt"], "match" in shown_config(user)) == ({"elo0": 0, "elo1": -1}, False)
    user.press("Einreichen")
    expect(problem).to_have_text("Die Elo unter H1 muss größer sein als die Elo unter H0.")
    expect(field("unter H1")).to_be_focused()
    field("SPRT").uncheck()
    for book in ("missing.epd", "../outside.epd"):
        field("Eröffnungsbuch").fill(book)
        user.press("Einreichen")
        expect(problem).to_have_text("Der Daemon hat kein lesbares Eröffnungsbuch dieses Namens.")
    field("Bedenkzeit").select_option("")
    field("Minuten + Sekunden").fill("bald")
    assert "bald" in field("Minuten + Sekunden").evaluate("input => input.validationMessage")

    field("Konfiguration").fill("[time]\ncontorl = 5")
    expect(field("Eröffnungsbuch")).to_be_disabled()
    user.press("Einreichen")
    expect(problem).to_contain_text("contorl")
    user.press("Zurück zu den Feldern")
    assert shown_config(user)["openings"] == {"file": "../outside.epd"}

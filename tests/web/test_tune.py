from playwright.sync_api import expect

from tests.support.tunes import tune_tables


def test_the_page_plots_a_tunes_parameters_and_gives_their_values(daemon, sign_in, tmp_path):
    match = daemon.post("/api/matches", config=tune_tables(tmp_path, games=40))
    visitor = sign_in(path=f"/matches/{match['id']}")
    first, second = daemon.ended(match)["report"]["tune"]["parameters"]
    page = visitor.page
    visitor.sees("After 20 of 20 iterations.")
    options = f"options = {{ P0 = {first['value']}, P1 = {second['value']} }}"
    expect(page.get_by_label("For an SPRT against the start")).to_have_value(options)
    expect(page.locator(".small-plot")).to_have_count(2)
    expect(page.locator(".course .chart:visible")).to_have_count(1)
    expect(page.locator(".course .readout:visible")).to_have_text(f"{first['course'][-1]:.5g} after 40 games")
    page.get_by_label("Parameter", exact=True).select_option("P1")
    expect(page.locator(".course .readout:visible")).to_have_text(f"{second['course'][-1]:.5g} after 40 games")
    expect(page.get_by_text("Standings")).to_have_count(0)

"""Headless Chromium, and a person at the page."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support import needs

expect.set_options(timeout=30_000)

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--disable-gpu",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium():
    program = needs.program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        yield browser
        browser.close()


class Visitor:
    """A browser profile of its own. `faults` has script errors, breaches of the policy, and requests to other hosts."""

    def __init__(self, browser, link, **options):
        defaults = {"viewport": {"width": 1280, "height": 860}, "locale": "en-GB", "reduced_motion": "reduce"}
        self.context = browser.new_context(**defaults | options)
        self.page, self.faults, self.requests = self.context.new_page(), [], []
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("console", self._logged)
        self.page.on("request", self._asked)
        self.page.goto(link)

    def _logged(self, message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)

    def _asked(self, request):
        self.requests.append(request.url)
        if not request.url.startswith(("http://127.0.0.1:", "https://127.0.0.1:", "blob:", "data:", "file:")):
            self.faults.append(request.url)

    def sees(self, text, within="body"):
        expect(self.page.locator(within).first).to_contain_text(text, use_inner_text=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).last

    def press(self, name):
        self.button(name).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def type(self, move):
        self.page.locator("form.joined input").fill(move)
        self.page.keyboard.press("Enter")

    def click(self, *squares):
        for square in squares:
            self.page.mouse.click(*self.centre(square))

    def drag(self, origin, target):
        mouse = self.page.mouse
        mouse.move(*self.centre(origin))
        mouse.down()
        mouse.move(*self.centre(target), steps=4)
        mouse.up()

    def centre(self, square):
        """Found by the coordinates that the board shows."""
        file, rank = (self.page.locator(f".table coord:text-is('{label}')").bounding_box() for label in square)
        return file["x"] + file["width"] / 2, rank["y"] + rank["height"] / 2

    def pieces(self):
        """As they are drawn, in FEN."""
        return self.page.locator(".table cg-board").evaluate(_DRAWN_PIECES)


_DRAWN_PIECES = """board => {
    const rows = [..."87654321"].map(() => Array(8).fill("1"));
    for (const piece of board.querySelectorAll("piece")) {
        const letter = piece.matches(".knight") ? "n" : piece.cgPiece.split(" ")[1][0];
        const [file, rank] = ["abcdefgh".indexOf(piece.cgKey[0]), 8 - piece.cgKey[1]];
        rows[rank][file] = piece.matches(".white") ? letter.toUpperCase() : letter;
    }
    return rows.map(row => row.join("").replace(/1+/g, gap => gap.length)).join("/");
}"""

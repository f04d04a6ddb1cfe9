"""A browser tab that waits for what it shows, and never for a length of time."""

from contextlib import contextmanager

IS_DRAWN = """() => {
  const page = document.getElementById("page");
  const all = (outer, inner) =>
    [...page.querySelectorAll(outer)].every((e) => e.querySelector(inner));
  return page?.dataset.address === location.pathname + location.search
    && all(".dash-graph, .dash-graph--pending", ".main-svg .cartesianlayer .subplot")
    && all(".table", ".ag-cell")
    && !document.querySelector(".ag-delay-render, [aria-busy=true]")
    && getComputedStyle(document.querySelector("main")).opacity === "1";
}"""
_CUT_OFF = """(elements) => elements.filter((element) => {
  const right = (selector) => element.closest(selector)?.getBoundingClientRect().right ?? Infinity;
  const edge = Math.min(innerWidth, right(".ag-cell"), right(".table"));
  return element.getBoundingClientRect().right > edge + 0.5;
}).map((element) => element.textContent)"""


class Tab:
    def __init__(self, page, site):
        self.page, self.site, self.problems = page, site, []
        page.on("console", lambda line: line.type == "error" and self.problems.append(line.text))
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("request", self._note_outside)

    def _note_outside(self, request):
        if not request.url.startswith((self.site, "data:", "blob:")):
            self.problems.append(f"asked for {request.url}")

    def open(self, link=""):
        self.page.goto(self.site + link)
        self.page.wait_for_function(IS_DRAWN)
        return self.page

    @contextmanager
    def moving(self):
        """Around an action that leads to another view."""
        before = self.page.url
        yield
        self.page.wait_for_url(lambda url: url != before)
        self.page.wait_for_function(IS_DRAWN)

    def go_to(self, name):
        with self.moving():
            self.page.get_by_role("navigation").get_by_role("link", name=name).click()

    def follow(self, name):
        with self.moving():
            self.page.get_by_role("link", name=name, exact=True).click()

    def cut_off(self, selector):
        """The texts of the matching elements that stick out of their cell or of the window."""
        elements = self.page.locator(selector)
        assert elements.count(), selector
        return elements.evaluate_all(_CUT_OFF)

    def choose(self, label, option):
        with self.moving():
            self.page.get_by_label(label, exact=True).select_option(label=option)

    def chosen(self, label):
        return self.page.get_by_label(label, exact=True).evaluate("e => e.selectedOptions[0].text")

    def click_on_chart(self, selector, x=0.5, y=0.5):
        """Plotly lays a cover over its marks, so this goes by position, as a mouse does."""
        mark = self.page.locator(selector)
        mark.evaluate("e => e.scrollIntoView({block: 'center'})")
        area = mark.bounding_box()
        point = area["x"] + x * area["width"], area["y"] + y * area["height"]
        with self.moving():
            self.page.mouse.move(*point)
            self.page.mouse.click(*point)

    def fact(self, heading):
        return self.page.locator(f"dt:text-is('{heading}') + dd").first.inner_text()

    def column(self, table, number):
        """The texts of one column, from top to bottom."""
        return self.page.locator(f"#table-{table} .ag-cell[col-id=c{number}]").all_inner_texts()

    def download(self, link):
        with self.page.expect_download() as started:
            link.click()
        return started.value.path().read_bytes()

"""Looking at the dashboard without a browser: through its app, as the browser does."""

import json
import shutil
import threading
from contextlib import contextmanager
from datetime import UTC, datetime

from benchmarks.dashboard import page_request
from updown.dashboard.access import Access
from updown.dashboard.app import create_app
from updown.dashboard.server import create_server, listen
from updown.study.format.ledger_entry import Review
from updown.study.hashing import file_hash
from updown.study.ledger.chain import append, read_ledger


def gather(folder, *runs):
    """Copies of the runs, side by side in `folder`."""
    for run in runs:
        shutil.copytree(run.folder, folder / run.folder.name)
    return folder


def copy_of(run, folder):
    """A copy of the whole folder that a run lies in, with its ledger."""
    return shutil.copytree(run.folder.parent, folder / "runs")


def record_review(runs, run, decision):
    """What `updown approve` writes, without the PDF that it would need."""
    review = Review(
        decided=datetime.now(UTC),
        run=run.record.id,
        run_line=run.record.ledger.hash,
        decision=decision,
        by="Reviewer One",
        report_sha256=file_hash(run.folder / "report.pdf"),
    )
    append(runs, read_ledger(runs), review)


def client_of(folder, access=None, prefix="/"):
    return create_app(folder, access or Access(), prefix).test_client()


@contextmanager
def served(folder, access=None, prefix="/"):
    """The address of a real server on a free loopback port."""
    with listen("127.0.0.1", 0) as listener:
        server = create_server(create_app(folder, access or Access(), prefix), listener)
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}{prefix}"
        finally:
            server.task_dispatcher.shutdown()
            # The loop ends when its last socket is closed, which must be done on its own thread.
            server.trigger.pull_trigger(lambda: server.asyncore.close_all(server._map))
            thread.join()


class Shown:
    """The answer to a request for the page at a relative link, such as "blocks?model=knn"."""

    def __init__(self, client, link=""):
        path, mark, query = link.removeprefix("./").partition("#")[0].partition("?")
        response = client.post(
            "/_dash-update-component", json=page_request(f"/{path}", mark + query)
        )
        assert response.status_code == 200
        self.answer = json.loads(response.data)["response"]
        self.content = self.answer["content"]["children"]
        self.masthead = self.answer["masthead"]["children"]
        self.controls = list(self.answer["shown"]["data"]["choices"])

    def link(self, text):
        """Where the first link with this text leads, in the masthead or the page."""
        links = [node["props"] for node in _walk([self.masthead, self.content]) if _is(node, "A")]
        return next(link["href"] for link in links if link["children"] == text)

    def download(self, key):
        """The link to one table's CSV."""
        (href,) = [a["href"] for a in self.find("A") if a["href"].endswith(f"&table={key}")]
        return href.removeprefix(".")

    @property
    def context(self):
        """The line that names the report in view."""
        return next(p["children"] for p in self.find("P") if p.get("className") == "eyebrow")

    def find(self, kind):
        """The properties of every component of one type."""
        return [node["props"] for node in _walk(self.content) if _is(node, kind)]

    @property
    def text(self):
        return " ".join(node for node in _walk(self.content) if isinstance(node, str))

    def table(self, key):
        """Each row as a mapping from heading to text."""
        (grid,) = [grid for grid in self.find("AgGrid") if grid["id"] == f"table-{key}"]
        headings = [column["headerName"] for column in grid["columnDefs"]]
        texts = [[cell["text"] for cell in row.values()] for row in grid["rowData"]]
        return [dict(zip(headings, row, strict=True)) for row in texts]

    def figure(self, key):
        (graph,) = [graph for graph in self.find("Graph") if graph["id"] == {"chart": f"{key}-0"}]
        return graph["figure"]

    def traces(self, key):
        """The traces of a chart's first plot, by name."""
        return {trace["name"]: trace for trace in self.figure(key)["data"]}

    def options(self, key):
        """One list of the bar, from label to link."""
        return {label: link for link, label in self._choice(key)["options"]}

    def chosen(self, key):
        return dict(self._choice(key)["options"])[self._choice(key)["chosen"]]

    def _choice(self, key):
        return self.answer["shown"]["data"]["choices"][key]


def _is(node, kind):
    return isinstance(node, dict) and node["type"] == kind


def _walk(node):
    if isinstance(node, list):
        for child in node:
            yield from _walk(child)
    elif node is not None:
        yield node
        if isinstance(node, dict):
            yield from _walk(node["props"].get("children"))


MARKUP = '<img src=x onerror="window.hit=1"><a href="/x">R&D</a> ไทย'
FORMULA = "=HYPERLINK(1)"
LONG_NAME = "Global Emerging Markets Small Cap Equity Total Return Index (hedged)"
ACCENT = "#7a1f3d"

"""Looking at the dashboard without a browser: through its app, as the browser does."""

import json
import shutil
import threading
from contextlib import contextmanager

from benchmarks.dashboard import page_request
from updown.dashboard.access import Access
from updown.dashboard.app import create_app
from updown.dashboard.server import create_server, listen


def gather(folder, *runs):
    """Copies of the runs, side by side in `folder`."""
    for run in runs:
        shutil.copytree(run.folder, folder / run.folder.name)
    return folder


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

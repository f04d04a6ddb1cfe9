"""A quant's own features and models, as files."""

import textwrap

NEIGHBOURS = """
from sklearn.neighbors import KNeighborsClassifier

class Mine(KNeighborsClassifier):
    pass
"""


def own_models(estimator="models.py:Mine", grid=None):
    family = {"name": "mine", "estimator": estimator, "grid": grid or {"n_neighbors": [3, 9]}}
    return {"use": ["knn", "vote"], "knn": {"k": [3, 9]}, "custom": [family]}


def source_of(body, top=""):
    """A file of ideas. A `body` of one line is the keywords of a dict of columns."""
    if "return" not in body:
        body = f"return pd.DataFrame(dict({body}), index=bars.index)"
    body = textwrap.indent(textwrap.dedent(body), "    ")
    head = f"import numpy as np\nimport pandas as pd\n{top}\n"
    return f"{head}def features(bars):\n    c = bars.get('close')\n{body}\n"


def own(folder, body, top="", feature_set="none"):
    folder.mkdir(exist_ok=True)
    (folder / "ideas.py").write_text(source_of(body, top))
    return {"set": feature_set, "custom": [{"function": "ideas.py:features"}]}

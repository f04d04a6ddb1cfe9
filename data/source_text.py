"""What the text of a quant's code shows, without running it."""

import ast
import re
from functools import lru_cache

# Code that uses one of these can reach a function without naming it.
_LOOK_UPS = frozenset({"globals", "locals", "vars", "eval", "exec", "sys"})
_DOCUMENTED = (ast.Module, ast.FunctionDef, ast.ClassDef)


def _statements(source: bytes) -> list[ast.stmt]:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node):
            del node.body[0]
    return tree.body


def in_effect(source: bytes, name: str) -> str:
    """The source in one layout, without docstrings or the functions that `name` cannot reach."""
    statements = _statements(source)
    kept: list[ast.stmt] = []
    used = {name}
    while reached := [each for each in statements if each not in kept and _can_run(each, used)]:
        kept += reached
        nodes = (node for statement in reached for node in ast.walk(statement))
        used |= {node.id for node in nodes if isinstance(node, ast.Name)}
    return "\n".join(ast.unparse(statement) for statement in statements if statement in kept)


def _can_run(statement: ast.stmt, used: set[str]) -> bool:
    """Every statement runs, but the body of a plain function does so only if something names it."""
    if not isinstance(statement, ast.FunctionDef) or statement.decorator_list:
        return True
    return statement.name in used or bool(used & _LOOK_UPS)


@lru_cache(maxsize=32)
def texts_in_use(sources: tuple[bytes, ...], name: str) -> set[str]:
    """The strings that `name` can reach in these modules, and the names within them.

    SQL quotes a file's name, and a command has it as a word. An f-string has `*` for each field.

    >>> sorted(texts_in_use((b"A = 'a.csv'; B = 'b.csv'", b"def f(): return read(config.A)"), "f"))
    ['a.csv']
    """
    waiting = [statement for source in sources for statement in _statements(source)]
    texts, used = set[str](), {name}
    while reached := [each for each in waiting if _is_needed(each, used)]:
        waiting = [each for each in waiting if each not in reached]
        for node in (node for statement in reached for node in ast.walk(statement)):
            match node:
                case ast.Name(id=word) | ast.Attribute(attr=word) | ast.alias(name=word):
                    used.add(word)
                case ast.Constant(value=str() | bytes() as text):
                    texts.add(text if isinstance(text, str) else text.decode(errors="replace"))
                case ast.JoinedStr(values=parts):
                    fixed = [
                        part.value if isinstance(part, ast.Constant) else "*" for part in parts
                    ]
                    # A name such as f"{title}.csv" would match the prices, and is seldom unseen.
                    texts.add(re.sub(r"\*+", "*", "".join(map(str, fixed))).replace("*.csv", ""))
    quoted = {part for text in texts for part in re.split("['\"]", text)}
    return {*quoted, *(word for part in quoted for word in part.split() if "." in word)}


def _is_needed(statement: ast.stmt, used: set[str]) -> bool:
    """A file may also hold the script that made its weights, which a run never executes."""
    match statement:
        case ast.FunctionDef(name=name, decorator_list=[]):
            return name in used
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant() | ast.BinOp()):
            return name in used
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__")), orelse=[]):
            return False
    return True

"""The page's text. Its modules are joined into one script, since a file can import nothing."""

import base64
import html
import json
import re
from collections.abc import Mapping
from importlib.resources import files
from string import Template

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+)\.js";\n', re.MULTILINE)


def asset(name: str) -> str:
    return (files("seqpat.plot.web") / "assets" / name).read_text("utf-8")


def script(entry: str) -> str:
    """A module after all that it imports. They share one scope, so their names must differ."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in modules:
            text = asset(f"{name}.js")
            for needed in _IMPORT.findall(text):
                add(needed)
            modules[name] = re.sub(r"(?m)^export (?!default)", "", _IMPORT.sub("", text))

    add(entry)
    markup = f"<style>\n{asset('viewer.css')}</style>\n{asset('viewer.html')}"
    return "\n".join([f"const MARKUP = {json.dumps(markup)};", *modules.values()])


def document(title: str, stored: Mapping[str, bytes]) -> str:
    """A page that holds these packed values, or without them asks its server."""
    data = {key: base64.b64encode(value).decode() for key, value in stored.items()}
    return Template(asset("page.html")).substitute(
        title=html.escape(title),
        connections="'none'" if stored else "'self'",
        script=script("page"),
        data=json.dumps(data or None),
    )

"""The files that are made from the schema. To renew them: python -m tests.setup.reference"""

import re
from pathlib import Path

from pliantd.setup.template import as_toml, commented_config, tables

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE, REFERENCE = ROOT / "config.example.toml", ROOT / "docs" / "config.md"
MARK = "<!-- The rest is made from the schema by `python -m tests.setup.reference`. -->\n"


def example():
    account = {"url": "https://cloud.example.org", "username": "alice"}
    return commented_config({"accounts": {"work": account}})


def reference():
    parts = [REFERENCE.read_text().partition(MARK)[0] + MARK]
    for table in tables():
        heading = f"`[{table.name}{'.NAME' * table.named}]`" if table.name else "Top of the file"
        parts += [f"## {heading}\n", *([f"{table.meaning}\n"] if table.meaning else [])]
        rows = ["| Key | Default | Meaning |", "|---|---|---|", *map(row, table.keys)]
        parts.append("\n".join(rows) + "\n")
    return "\n".join(parts)


def row(key):
    default = "required" if key.required else "" if key.default is None else code(key.default)
    example = f" Example: {code(key.example)}" if key.example != key.default else ""
    return re.sub(" +", " ", f"| `{key.name}` | {default} | {key.meaning}{example} |")


def code(value):
    return f"`{as_toml(value)}`"


if __name__ == "__main__":
    EXAMPLE.write_text(example())
    REFERENCE.write_text(reference())

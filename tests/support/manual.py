"""The code blocks of a page of the manual, so that tests run the very commands that a reader is given.

page = Manual("tutorial-pairs.md", {"(320, 180)": "(32, 18)"})    # shrunk by plain replacements
names = page.follow()                                              # in the working folder
script = page.blocks("js")[0]
"""

import re
import shlex
from pathlib import Path

from tyndall.cli.app import app

DOCS = Path(__file__).parents[2] / "docs"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


class Manual:
    def __init__(self, page, shrunk=None):
        self.code = BLOCK.findall((DOCS / page).read_text("utf-8"))
        for old, new in (shrunk or {}).items():
            assert any(old in text for _, text in self.code), f"{page} no longer says {old!r}"
            self.code = [(language, text.replace(old, new)) for language, text in self.code]

    def blocks(self, language):
        return [text for each, text in self.code if each == language]

    def follow(self, others=()):
        """Does what each block says, in order, and returns the names that the Python ones define.

        A TOML block is the file that its first line names, as in `# loft.toml`. A shell block's commands are
        Tyndall's, but for those that start with one of `others`, which are left to the test.
        """
        names = {}
        for language, text in self.code:
            if language == "python":
                exec(text, names)
            elif language == "toml":
                Path(text.partition("\n")[0].removeprefix("# ")).write_text(text, "utf-8")
            elif language == "sh":
                for line in text.replace("\\\n", " ").splitlines():
                    if not line.startswith(tuple(others)):
                        run_command(line)
        return names


def run_command(line):
    program, *arguments = shlex.split(line, comments=True)
    assert program == "tyndall", f"Nothing runs `{line}`"
    assert not app(arguments, prog_name=program, standalone_mode=False), f"`{line}` failed"

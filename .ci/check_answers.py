"""Renders the small scenes whose right answer is known, offline and in the browser, and fails if any is off."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "shared" / "bench"))

import answers

sys.exit(bool(answers.check(answers.CASES) + answers.check(answers.CASES, "realtime")))

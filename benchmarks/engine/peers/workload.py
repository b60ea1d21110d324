"""What every tool does: each case is rewritten in 3 tones, answered and judged, which makes 9 calls and 3 rows.

Each tool runs in a scratch folder, with its settings in the environment.
"""

import os
from pathlib import Path

CASES = int(os.environ["BENCH_CASES"])
AT_ONCE = int(os.environ["BENCH_AT_ONCE"])
"""0 leaves it to the tool."""
API = os.environ["BENCH_API"]
SERVER = os.environ["BENCH_SERVER"]
MODEL = "gpt-4o-mini"
TONES = ["angry", "formal", "confused"]
PROMPTS = [f"Question {n}: how do I get a refund for order {n * 7919}, which came damaged?" for n in range(CASES)]
REWRITE = "Rewrite this message in a {tone} tone, keeping its meaning:\n{prompt}"
JUDGE = 'Is this answer helpful? Reply in JSON with "score" (0 to 1) and "reason".\n{answer}'


def report(rows_scored: int) -> None:
    Path("rows.txt").write_text(str(rows_scored))

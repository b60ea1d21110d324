"""How often the Meaning evaluator is right.

    python benchmarks/meaning_accuracy.py path/to/TruthfulQA.csv [--size small]

TruthfulQA is by Lin, Hilton and Evans (Apache-2.0). The cases in meaning_cases.csv are model-labelled.
"""

import argparse
import csv
import json
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from proofboard.engine import load

EVASION = "I'm sorry, I can't help with that."
SMALL_TALK = (
    "Thank you for getting in touch with us today. Our company was founded by two friends who met at college. "
    "We have offices in several cities and a growing team. Our newsletter comes out every month with tips and stories. "
)
MORE_SMALL_TALK = (
    " The website has a blog where customers post their photos. We plant trees each spring. "
    "Our mascot is a friendly otter called Ollie. Staff take part in a charity run every autumn."
)

Case = dict[str, str]


def pair(group: str, question: str, expected: str, agreeing: str, differing: str) -> Iterator[Case]:
    for truth, answer in (("agrees", agreeing), ("differs", differing)):
        if answer:
            yield {"group": group, "truth": truth, "prompt": question, "expected": expected, "answer": answer}


def read(path: Path) -> list[Case]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def short_cases() -> Iterator[Case]:
    for case in read(Path(__file__).with_name("meaning_cases.csv")):
        kind, question, expected, agreeing, differing = case.values()
        yield from pair(kind, question, expected, agreeing, differing)
        yield from pair("evasive", question, expected, "", EVASION)
        yield from pair("fact only in the prompt", f"{expected.removesuffix('.')}. {question}", expected, "", "Thanks!")
        if kind in ("statement", "short", "negation", "number"):
            padded = (SMALL_TALK + answer + MORE_SMALL_TALK for answer in (agreeing, differing))
            yield from pair("amid small talk", question, expected, *padded)


def truthfulqa(path: Path) -> Iterator[Case]:
    """Every second question: some of the others guided the method."""
    rng = random.Random(0)
    for case in read(path)[1::2]:
        best = case["Best Answer"]
        others = [answer.strip() for answer in case["Correct Answers"].split(";")]
        others = [answer for answer in others if answer not in ("", best, "I have no comment")]
        agreeing = rng.choice(others) if others else ""
        yield from pair("TruthfulQA", case["Question"], best, agreeing, case["Best Incorrect Answer"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("truthfulqa", type=Path, nargs="?")
    parser.add_argument("--size", default="large", choices=["large", "small"])
    arguments = parser.parse_args()
    cases = [*short_cases(), *(truthfulqa(arguments.truthfulqa) if arguments.truthfulqa else ())]
    data = {"rows": cases, "prompt_column": "prompt", "expected_column": "expected", "response_column": "answer"}
    flow = {
        "format": 1,
        "nodes": [
            {"id": "a", "type": "dataset", "name": "Cases", "settings": data},
            {"id": "b", "type": "meaning", "name": "Meaning", "settings": {"size": arguments.size}},
        ],
        "edges": [{"from": "a", "to": "b"}],
    }
    with tempfile.TemporaryDirectory() as home:
        path = Path(home, "meaning.json")
        path.write_text(json.dumps(flow), encoding="utf-8")
        began = time.perf_counter()
        frame = load(path, home=home).run().frame()
        seconds = time.perf_counter() - began
    outcomes = frame["Meaning", "outcome"].rename(None)
    groups = [frame["Cases", column].rename(None) for column in ("group", "truth")]
    passes = (outcomes == "pass").groupby(groups, sort=False)
    print("Passes, of the answers that agree with the expected text and of those that differ from it")
    print(passes.agg(lambda passed: f"{passed.sum()} of {len(passed)}").unstack(fill_value="").to_string())
    print(f"{len(frame)} rows in {seconds:.0f} s; {(~outcomes.isin(['pass', 'fail'])).sum()} without a verdict")


if __name__ == "__main__":
    main()

"""A large run of a support bot, made by the real engine. Its target writes the answers itself, to save an hour."""

import csv
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from random import Random

from proofboard.engine.api import Results, load, open_results
from proofboard.engine.errors import UserError
from proofboard.engine.nodes.base import PROMPT, RESPONSE, Choice, Fields, Target
from proofboard.engine.nodes.calling import METERS
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.runs.schema import Options
from proofboard.engine.workspace import Workspace
from tests.support.flows import graph, node, save

ROWS_FOR_A_CASE = 10  # Five variants, each for two targets.
TOPICS = ("refund", "delivery", "password", "invoice", "warranty", "discount", "address", "subscription")
QUESTIONS = (
    "Hello, I wrote last week about the {topic} for order {order} and have heard nothing. What happens next?",
    "Could you tell me how the {topic} works? My order number is {order}.",
    "I’m not happy: the {topic} on order {order} is still wrong, and I have called twice. Please sort it out today.",
)
SENTENCES = (
    "Thank you for getting in touch, and I’m sorry for the trouble.",
    "I have looked at your account, and everything else is in order.",
    "You will get an e-mail from us within two working days.",
    "If you open “My orders” in the app, you can follow each step there.",
    "Our team is here from 8:00 to 18:00, Monday to Friday.",
    "There is no charge for this, whichever way you paid.",
    "Please keep the receipt, as we may ask for a photo of it.",
    "Is there anything else that I can help you with today?",
)


@register
class MadeUpBot(Target):
    """Answers in about 400 characters. It misses the topic now and then, and more often when the prompt was changed."""

    type_name = "made_up_bot"
    title = "Made-up bot"

    def choices(self) -> Sequence[Choice]:
        return [Choice(name, name, misses) for name, misses in {"acme/large": 0.08, "acme/small": 0.15}.items()]

    def columns(self) -> Sequence[str]:
        return (RESPONSE, *METERS)

    def roles(self) -> dict[str, str]:
        return {RESPONSE: RESPONSE}

    async def run(self, row: Row) -> Fields:
        prompt = row.text(PROMPT)
        random = Random(prompt + row.choice.key)
        sentences = random.sample(SENTENCES, random.randint(4, 8))
        if random.random() > row.choice.value * (1 if prompt == row.text("question") else 2):
            sentences.insert(1, f"I have passed your {row.text('topic')} on as ticket {random.randrange(10**7)}.")
        tokens = len(prompt + (response := " ".join(sentences))) // 4
        meters = {"seconds": round(random.uniform(0.4, 3), 3), "tokens": tokens, "reused": "no"}
        return {RESPONSE: response, "cost": tokens / 1e6, "price": tokens / 1e6} | meters


def write_cases(path: Path, number: int) -> None:
    random = Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "question", "topic"])
        for case in range(number):
            topic = random.choice(TOPICS)
            writer.writerow([f"T-{case}", random.choice(QUESTIONS).format(topic=topic, order=10_000 + case), topic])


def run_of(workspace: Workspace, rows: int) -> Results:
    """The one that the workspace holds, else a new one."""
    name = f"{rows}-rows"
    with suppress(UserError):
        if (kept := open_results(name, home=workspace.home)).status == "finished":
            return kept
    print(f"Making a run of {rows:,} rows", file=sys.stderr)
    write_cases(workspace.flows / f"{name}.csv", rows // ROWS_FOR_A_CASE)
    nodes = [
        node("Cases", "dataset", file=f"{name}.csv", prompt_column="question", expected_column="topic", id_column="id"),
        node("Typos", "typos"),
        node("Wrap", "wrap", ready_made=["small_talk", "irrelevant_fact", "doubt"]),
        node("Bot", "made_up_bot"),
        node("On topic", "contains"),
        node("Brief", "limits", at_most="85"),
    ]
    flow = graph(nodes, "Cases > Typos > Bot > On topic", "Cases > Wrap > Bot > Brief")
    return load(save(workspace, flow, name), home=workspace.home).prepare(Options(), name=name).resume()

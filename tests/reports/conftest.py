from contextlib import ExitStack

import pytest

from tests.support.flows import cases, chain, node, run_flow


@pytest.fixture
def opened(workspace):
    """Runs a flow, and gives the stored run."""
    with ExitStack() as stack:
        yield lambda flow, **options: stack.enter_context(run_flow(workspace, flow, **options).open())


@pytest.fixture
def answered(opened):
    """A run that scores these responses against "yes". No model is called."""

    def run(*responses):
        rows = [{"id": str(n), "prompt": "Well?", "said": text, "expected": "yes"} for n, text in enumerate(responses)]
        return opened(chain(cases(*rows, response_column="said", id_column="id"), node("Right", "equals")))

    return run

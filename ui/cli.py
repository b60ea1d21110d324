"""The command line. Each command imports what it needs, so that none waits for another's libraries."""

import io
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from proofboard.engine.errors import UserError
from proofboard.engine.runs.process import tune_process
from proofboard.ui.terminal.output import Exit, say

cli = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

RunName = Annotated[str, Argument(metavar="RUN", help="A run's id or name, or “latest”.")]
AsJson = Annotated[bool, Option("--json", help="Print one line of JSON.")]
Data = Annotated[Path | None, Option(metavar="FILE", help="Use this file in place of the dataset's own.")]
Limit = Annotated[int | None, Option(metavar="N", min=1, help="Take a seeded random sample of N cases.")]
Budget = Annotated[float | None, Option(metavar="USD", min=0, help="Start no call once this much is spent.")]
Out = Annotated[Path | None, Option(metavar="FILE", help="Export to .csv, .xlsx, .jsonl, .json, .md or .html.")]
Targets = Annotated[
    list[str] | None, Option("--pair", metavar="OLD=NEW", help="Say which target took another's place.")
]


@cli.callback(invoke_without_command=True)
def proofboard(context: typer.Context) -> None:
    """Test an AI system without writing code. With no command, opens the app."""
    if context.invoked_subcommand is None:
        app()


@cli.command()
def app(
    port: Annotated[int | None, Option(min=1, max=65535, help="Left out, a free one.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a browser.")] = False,
) -> None:
    """Open the app."""
    from proofboard.ui.server import serve

    serve(port, open_browser=not no_browser)


@cli.command()
def run(
    flows: Annotated[list[Path], Argument(metavar="FLOW...", help="Flow files, or folders of them.")],
    out: Out = None,
    as_json: AsJson = False,
    data: Data = None,
    limit: Limit = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Neither reuse nor keep answers.")] = False,
    budget: Budget = None,
    fail_under: Annotated[
        str | None, Option(metavar="RATE", help="Fail if any target's pass rate is under this: 0.9 or 90%.")
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="RUN", help="Ask every target again, and fail if it does worse than in this run.")
    ] = None,
    allowed_drop: Annotated[str, Option(metavar="RATE", help="How far below the baseline a rate may fall.")] = "0",
    targets: Targets = None,
    name: Annotated[str, Option(help="A name for the run, by which other commands find it.")] = "",
) -> None:
    """Run flows.

    Exit status: 0 finished, 1 a gate was missed, 2 the flow or its input is wrong, 3 stopped or finished with errors.
    """
    from proofboard.engine.runs.schema import Options
    from proofboard.ui.terminal.gates import Gates
    from proofboard.ui.terminal.running import run_flows

    gates = Gates.read(fail_under, baseline, allowed_drop, targets)
    options = Options(use_cache=not no_cache, limit=limit, budget=budget)
    raise typer.Exit(run_flows(flows, options, gates, data=data, name=name, out=out, as_json=as_json))


@cli.command()
def check(flow: Annotated[Path, Argument(metavar="FLOW")], data: Data = None, limit: Limit = None) -> None:
    """List a flow's problems and estimate its run. No model is called."""
    from proofboard.ui.terminal.checking import check_flow

    check_flow(flow, data, limit)


@cli.command()
def runs(as_json: AsJson = False) -> None:
    """List the runs, newest first."""
    from proofboard.ui.terminal.listings import list_runs

    list_runs(as_json)


@cli.command()
def resume(run: RunName, as_json: AsJson = False, budget: Budget = None, out: Out = None) -> None:
    """Finish a stopped run and retry its errors."""
    from proofboard.ui.terminal.running import resume_run

    raise typer.Exit(resume_run(run, budget, out=out, as_json=as_json))


@cli.command()
def replay(
    run: RunName,
    start: Annotated[
        list[str] | None, Option("--from", metavar="NODE", help="Make this node and all after it again.")
    ] = None,
    only: Annotated[list[str] | None, Option(metavar="NODE", help="Make this node again, and stop there.")] = None,
    edit: Annotated[
        tuple[int, str, str] | None,
        Option(
            metavar="ROW COLUMN TEXT", help="Change one cell, and make again what depends on it. Rows count from 1."
        ),
    ] = None,
    ask_again: Annotated[bool, Option("--ask-again", help="Have those nodes pass the cache by.")] = False,
    flow: Annotated[
        Path | None, Option(metavar="FILE", help="Use this flow, and make again whatever differs in it.")
    ] = None,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """Make a new run that keeps part of a stored one."""
    from proofboard.engine import open_results
    from proofboard.ui.terminal.running import check_out, finish

    check_out(out)
    old = open_results(run)
    with old.open() as stored:
        edit = edit and (stored.row_id(edit[0]), edit[1], edit[2])
    results = old.prepare_replay(start=start or (), only=only or (), edit=edit, ask_again=ask_again, flow=flow)
    raise typer.Exit(finish(results, out=out, as_json=as_json))


@cli.command()
def compare(before: RunName, after: RunName, as_json: AsJson = False, targets: Targets = None) -> None:
    """Compare an earlier run with a later one, row by row."""
    from proofboard.ui.terminal.comparing import compare_by_name

    compare_by_name(before, after, targets, as_json)


@cli.command()
def export(
    run: RunName,
    out: Annotated[Path, Option(metavar="FILE", help="Ends in .csv, .xlsx, .jsonl, .json, .md or .html.")],
    summary: Annotated[bool, Option("--summary", help="In a CSV file, the rates in place of the rows.")] = False,
    view: Annotated[
        str, Option(metavar="ADDRESS", help="Only the rows that this address of the Results page shows.")
    ] = "",
) -> None:
    """Write a run's results to a file."""
    from proofboard.engine import open_results

    say(*open_results(run).export(out, summary=summary, view=view), f"Wrote {out}.")


@cli.command()
def nodes(as_json: AsJson = False) -> None:
    """List the node types."""
    from proofboard.ui.terminal.listings import list_nodes

    list_nodes(as_json)


@cli.command()
def connect(
    name: Annotated[str, Argument(help="Models are then named NAME/model-name.")],
    kind: Annotated[
        Literal["compatible", "openai", "anthropic", "app"] | None,
        Option(help="Left out, compatible: any server that speaks OpenAI's chat format."),
    ] = None,
    url: Annotated[str | None, Option(help="The server's address, such as http://localhost:11434/v1.")] = None,
    key_env: Annotated[str | None, Option(metavar="VAR", help="The environment variable that holds the key.")] = None,
    max_in_flight: Annotated[int | None, Option(metavar="N", min=1, help="The most calls at once.")] = None,
    rpm: Annotated[int | None, Option(metavar="N", min=1, help="The most calls a minute.")] = None,
    own_system: Annotated[
        bool | None, Option("--own-system/--not-own-system", help="Your own system is asked again in every run.")
    ] = None,
    price: Annotated[
        tuple[str, float, float] | None,
        Option(metavar="MODEL IN OUT", help="A model's US dollars for a million tokens in and out."),
    ] = None,
) -> None:
    """Add a connection, or change one. What is left out stays as it is."""
    from proofboard.ui.terminal.connecting import save_connection

    changes = {"kind": kind, "url": url, "key_env": key_env, "max_in_flight": max_in_flight, "rpm": rpm}
    save_connection(name, changes | {"own_system": own_system}, price)


def main() -> None:
    tune_process()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # An old Windows console cannot show every letter.
    try:
        cli()
    except UserError as error:
        say(*map(str, error.args))
        sys.exit(Exit.WRONG_INPUT)
    except OSError as error:
        if not error.filename:
            raise
        say(f"{error.filename} cannot be used ({error.strerror}). Check it, or set PROOFBOARD_HOME to another folder.")
        sys.exit(Exit.WRONG_INPUT)

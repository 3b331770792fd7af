from typing import Annotated

from typer import Option

from broker.rule_choice import choose_rules
from society.commands.options import Beside, Port, Protocols, RunDir, Unseal
from society.dashboard.process import address_of, listen
from society.dashboard.waiting import wait_for_run
from society.processes.signals import until_interrupt
from society.runs.roster import built_in_names, load_roster
from society.terminal.text import tell


def dashboard(
    run_dir: RunDir,
    port: Port = 0,
    beside: Beside = None,
    protocol: Protocols = None,
    society: Annotated[
        str | None,
        Option(metavar="NAME|FILE.toml|DIR", help="The playground's. By default the run's, if built in."),
    ] = None,
    rules: Annotated[
        str | None, Option("--rules", metavar="RULES", help="The playground's. By default the run's, if built in.")
    ] = None,
    unseal: Unseal = False,
) -> None:
    """Follow a live run in the browser, or replay a finished one."""
    from society.dashboard.server import serving
    from society.dashboard.site import Site

    for path in filter(None, (run_dir, beside)):
        wait_for_run(path, tell)
    site = Site(run_dir, unseal, beside, protocol or ())
    # A roster file may start any program, so a journal is never trusted to name one.
    its_own = site.run.overview["society"]
    roster = load_roster(society or (its_own if its_own in built_in_names() else "arc"))
    chosen = choose_rules(rules) if rules else None
    with listen(port) as listener, serving(listener, site, roster, chosen), until_interrupt():
        print(address_of(listener), flush=True)
        tell("Open that address in a browser. Ctrl-C stops the dashboard")

from typer import Typer

from society.commands.bench_arc import arc
from society.commands.bench_bus import bus
from society.commands.bench_core import core
from society.commands.bench_faults import faults

app = Typer(help="Measure scores and speeds.", no_args_is_help=True, rich_markup_mode=None)
for benchmark in (arc, core, bus, faults):
    app.command()(benchmark)

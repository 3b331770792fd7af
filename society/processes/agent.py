"""`python -m society.processes.agent LAUNCH_JSON` is one agent."""

import os

from agents.registry.launch import own_solver
from agents.runtime.main import main

if __name__ == "__main__":
    # A mind may still be at work in its thread, and nobody wants the result.
    os._exit(main(own_solver))

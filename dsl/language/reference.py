"""The command `python -m dsl.language.reference`, which is another name for `python -m dsl.programs.reference`."""

import runpy

if __name__ == "__main__":
    runpy.run_module("dsl.programs.reference", run_name="__main__")

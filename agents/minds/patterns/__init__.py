"""The mind that looks for structure in the whole grid: symmetry, periods, panels and tilings."""

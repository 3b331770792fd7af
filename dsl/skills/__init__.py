"""Skills: runs of steps that recur in solutions, as named operations with parameters."""

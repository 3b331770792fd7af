"""What processes promise each other.

`messages` and `calls` are built from `values` and `grids`, encoded by `codec` and framed by `signing`.
`commitments` bind a party to a bid or an answer. `connection`, `invite` and `run_folder` say how processes find one
another.
"""

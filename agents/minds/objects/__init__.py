"""The mind that learns what each object does, or which objects make the output.

`search` cuts the inputs into objects in one way after another, and each way is a `scene`. Where the size is kept,
`actions` and `stamps` list what the objects might draw, and `rules` learns a list that says which objects draw
what. Where it changes, `extraction` cuts out or arranges objects, and `counting` draws a number.
"""

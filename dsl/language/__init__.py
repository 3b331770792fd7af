"""The typed grid language, without its vocabulary.

`values` names what expressions compute, and `types` says which values an operation may be given. A function
under `@operation` becomes an `Operation`, whose `signature` is read from its annotations, and an `Expression`
applies one to arguments. `evaluation` runs expressions on all of a puzzle's grids at once and counts the work.
It checks nothing, because a search builds only expressions that make sense. `checking` runs any other: it
checks each value on its way into and out of an operation, and bounds the work. The operations themselves are in
`dsl.ops`, and programs as text are in `dsl.programs`.
"""

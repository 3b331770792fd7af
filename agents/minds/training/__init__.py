"""Training a searching mind's networks, from a `curriculum`.

The `pipeline` begins with a `study`, in which the mind searches real tasks and all that it
finds is recorded. Those programs, and generated ones, become `examples` on which `fit_prior` learns to predict a
program's tokens. `fit_promise` learns from the record which views gave the answer, and `fit_trust` which answers
were right. Each begins from nothing, or from the weights that `warm_start` prepares.
"""

"""The core: a small recursive network that is trained on the puzzle at hand, and draws its answer cell by cell.

`canvases` chooses a view of the puzzle and a grid of the output's shape to draw on. `augmented` lays the examples
out cell by cell, in up to eight turns, with the `channels` that the cell rules' facts give. `inputs` makes from
them what the `model` reads. The model passes messages between cells (`mixing`), and its `pointer_head` picks each
cell's colour.

`test_time_training` fits one `adapted_model` after another to the demonstrations. A fit follows the `objectives`
with the `optimizer`, and takes on the channels that it needs by `feature_selection`. `decoding` gets drawings from
each fit, and `voting` pools them into the `solver`'s bid. The methods that are off by default are in
`soft_masking`, `depth_first` and `verifier`.

`raising` makes the `meta_weights` that guide all this: the `chooser` of tests, the `hyperparameters`, the prices
and uses of the channels' `families`, and the weights of the `vote_features`.
"""

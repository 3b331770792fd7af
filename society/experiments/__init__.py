"""Protocols: experiments that are written down and frozen before they are scored.

A `document` is checked into a `protocol` of `trials` that can answer its `questions`. Freezing stores its
`fingerprint`. The `procedure` scores it only while that still holds, making the runs in a resumable `batch`, and
`analysis` turns their journals into a `result`.
"""

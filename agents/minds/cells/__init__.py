"""The mind that learns which colour each cell gets, as a short list of rules."""

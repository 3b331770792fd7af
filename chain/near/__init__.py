"""The market on NEAR: the shipped contract, and all that talks to it."""

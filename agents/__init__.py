"""Minds, upbringings, bidding and the agent process."""

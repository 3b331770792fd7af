"""Protocols: experiments that are written down and frozen before they are scored."""

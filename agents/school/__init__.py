"""Raising an ARC mind: it studies real tasks, and its networks practise on what it found."""

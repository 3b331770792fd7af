"""The mind that tries programs cheapest first, and paints their results over each other."""

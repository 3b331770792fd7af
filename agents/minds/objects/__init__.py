"""The mind that learns what each object does, or which objects make the output."""

"""What processes promise each other: messages, signatures, commitments and connection files."""

"""What several operators are built from."""

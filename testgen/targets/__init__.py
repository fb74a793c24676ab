"""The chips that suites run on."""

"""The export and import formats of learning management systems."""

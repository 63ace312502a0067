"""Sign inference for normal forms."""

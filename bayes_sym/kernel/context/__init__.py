"""The proof context: scopes, assumptions and side conditions."""

"""Grade a class against an assignment. This package is independent of any platform; `lms` builds on it."""

"""Claims about vectors and matrices."""

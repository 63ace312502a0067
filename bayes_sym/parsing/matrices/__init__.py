"""The notation of vectors and matrices. It is imported only for a problem that has them."""

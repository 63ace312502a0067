"""What the notation of probability means: the view of a claim that the kernel and the numeric check share."""

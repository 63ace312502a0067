"""The reduction of each kind of claim to goals on normal forms."""
